apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: plain
spec:
  owner: {kind: Gardener}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: cache
spec:
  labels: {tier: cache}
  annotations: {example.com/owner: Storage}
  taints: [tier=cache:NoSchedule]
  owner: {kind: Gardener, labels: [tier], annotations: [example.com/owner], taints: ["tier:NoSchedule"]}
