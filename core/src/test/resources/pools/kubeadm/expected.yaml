apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: default
spec:
  labels: {site: b, edge: "true"}
  taints: [edge:NoSchedule]
