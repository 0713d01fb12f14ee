apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: plain
spec:
  sync: UntilReady
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: cache
spec:
  labels: {tier: cache}
  annotations: {example.com/owner: Storage}
  taints: [tier=cache:NoSchedule]
  sync: UntilReady
