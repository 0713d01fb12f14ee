apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: cache
spec:
  labels: {tier: cache}
  annotations: {example.com/owner: web}
  taints: [tier=cache:NoSchedule]
  owner: {kind: Gardener, labels: [tier], annotations: [example.com/owner], taints: ["tier:NoSchedule"]}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: bare
spec:
  owner: {kind: Gardener}
