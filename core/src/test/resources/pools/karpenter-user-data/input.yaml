apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: batch}
spec:
  template:
    metadata:
      labels: {from: pool}
    spec:
      nodeClassRef: {name: al2023}
      startupTaints: [{key: warm-up, effect: NoSchedule}]
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: al2023}
spec:
  userData: |
    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec:
      kubelet:
        config: {maxPods: 40}
        flags:
          - --node-labels=from=user-data,disk=nvme
          - --register-with-taints=warm-up:NoSchedule,disk=nvme:NoSchedule
