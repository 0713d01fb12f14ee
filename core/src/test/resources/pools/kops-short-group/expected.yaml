apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: old
spec:
  taints: [age=old:NoSchedule]
