apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: web
spec:
  taints: [example.com/stays:NoSchedule]
  initialTaints:
    - startup-taint.cluster-autoscaler.kubernetes.io/cache:NoSchedule
    - ignore-taint.cluster-autoscaler.kubernetes.io/cni:NoSchedule
    - status-taint.cluster-autoscaler.kubernetes.io/busy:NoSchedule
    - readiness.k8s.io/storage:NoSchedule
    - skyhook.nvidia.com=runtime-required:NoSchedule
    - node.cilium.io/agent-not-ready:NoSchedule
    - node.kubernetes.io/network-unavailable:NoSchedule
