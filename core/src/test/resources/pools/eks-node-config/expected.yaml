apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: default
spec:
  labels: {a: "1", b: "2", c: "3"}
  taints: [from=config:NoSchedule, from=flag:NoExecute]
  initialTaints: [node.cilium.io/agent-not-ready=true:NoExecute]
  kubelet: {config: {maxPods: 58}}
