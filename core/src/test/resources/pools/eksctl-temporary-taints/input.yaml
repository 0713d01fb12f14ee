apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
nodeGroups:
  - name: web
    taints:
      - {key: startup-taint.cluster-autoscaler.kubernetes.io/cache, effect: NoSchedule}
      - {key: ignore-taint.cluster-autoscaler.kubernetes.io/cni, effect: NoSchedule}
      - {key: status-taint.cluster-autoscaler.kubernetes.io/busy, effect: NoSchedule}
      - {key: readiness.k8s.io/storage, effect: NoSchedule}
      - {key: skyhook.nvidia.com, value: runtime-required, effect: NoSchedule}
      - {key: node.cilium.io/agent-not-ready, effect: NoSchedule}
      - {key: node.kubernetes.io/network-unavailable, effect: NoSchedule}
      - {key: example.com/stays, effect: NoSchedule}
