apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  bootstrapToken: {token: not-for-the-node}
nodeRegistration:
  name: edge-1
  taints: [{key: edge, effect: NoSchedule}]
  kubeletExtraArgs:
    - {name: node-labels, value: site=a}
    - {name: node-labels, value: "site=b,edge=true"}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
maxPods: 30
