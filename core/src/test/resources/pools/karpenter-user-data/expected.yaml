apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: batch
spec:
  labels: {from: pool, disk: nvme}
  taints: [disk=nvme:NoSchedule]
  initialTaints: [warm-up:NoSchedule]
  owner: {kind: Karpenter, labels: [from]}
