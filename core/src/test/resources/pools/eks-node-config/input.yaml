apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  kubelet:
    config:
      maxPods: 58
      registerWithTaints: [{key: from, value: config, effect: NoSchedule}]
    flags:
      - --node-labels="a=1,b=2" --v=2
      - --node-labels
      - c=3
---
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  kubelet:
    flags: ["--register-with-taints=from=flag:NoExecute,node.cilium.io/agent-not-ready=true:NoExecute"]
