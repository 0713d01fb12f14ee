apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: spot, annotations: {own: pool}}
spec:
  template:
    metadata:
      labels: {billing: spot}
      annotations: {example.com/owner: Batch}
    spec:
      taints:
        - {key: spot, effect: NoSchedule}
        - {key: ebs.csi.aws.com/agent-not-ready, effect: NoExecute}
      startupTaints:
        - {key: example.com/warming, value: "true", effect: NoSchedule}
        - {key: example.com/hold, effect: NoSchedule}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec: {tags: {cloud: tag}}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata: {name: spot}
spec:
  startup:
    taint: example.com/hold:NoSchedule
    gates: [csiDriver: ebs.csi.aws.com]
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata: {name: old}
spec: {sync: Always}
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: old}
spec:
  template:
    spec:
      startupTaints: [{key: nodeprime.io/uninitialized, value: "true", effect: NoSchedule}]
