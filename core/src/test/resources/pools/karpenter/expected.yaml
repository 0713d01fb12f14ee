apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: spot
spec:
  labels: {billing: spot}
  annotations: {example.com/owner: Batch}
  taints: [spot:NoSchedule]
  initialTaints:
    - ebs.csi.aws.com/agent-not-ready:NoExecute
    - example.com/warming=true:NoSchedule
    - karpenter.sh/unregistered:NoExecute
  owner: {kind: Karpenter, labels: [billing], annotations: [example.com/owner], taints: ["spot:NoSchedule"]}
  startup:
    taint: example.com/hold:NoSchedule
    gates: [taintGone: karpenter.sh/unregistered, csiDriver: ebs.csi.aws.com]
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: old
spec:
  startup: {taint: nodeprime.io/uninitialized=true:NoSchedule}
  owner: {kind: Karpenter}
