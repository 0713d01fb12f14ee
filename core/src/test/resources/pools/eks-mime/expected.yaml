apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: default
spec:
  labels: {tier: db}
  taints: [tier=db:NoSchedule]
