apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: eks}
spec:
  template:
    spec:
      bootstrap:
        configRef: {kind: EKSConfigTemplate, name: eks-config}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: EKSConfigTemplate
metadata: {name: eks-config}
spec:
  template:
    spec:
      kubeletExtraArgs:
        node-labels: store=ssd
        register-with-taints: store=ssd:NoSchedule
        v: "2"
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: nodeadm}
spec:
  template:
    spec:
      bootstrap:
        configRef: {kind: NodeadmConfigTemplate, name: nodeadm-config}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: NodeadmConfigTemplate
metadata: {name: nodeadm-config}
spec:
  template:
    spec:
      kubelet:
        flags: [--node-labels=a=1]
        config:
          maxPods: 40
          registerWithTaints: [{key: a, effect: NoExecute}]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: rke2}
spec:
  template:
    spec:
      bootstrap:
        configRef: {kind: RKE2ConfigTemplate, name: rke2-config}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: RKE2ConfigTemplate
metadata: {name: rke2-config}
spec:
  template:
    spec:
      agentConfig:
        nodeLabels: [b=2, "host={{ ds.meta_data.local_hostname }}"]
        nodeAnnotations: {example.com/owner: web}
        nodeTaints: [b=2:NoSchedule]
        kubelet:
          extraArgs: [--node-labels=c=3, max-pods=90]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: k3s}
spec:
  template:
    spec:
      bootstrap:
        configRef: {kind: KThreesConfigTemplate, name: k3s-config}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KThreesConfigTemplate
metadata: {name: k3s-config}
spec:
  template:
    spec:
      agentConfig:
        nodeLabels: [d=4]
        nodeTaints: [node.cilium.io/agent-not-ready:NoExecute]
        kubeletArgs: [register-with-taints=d=4:NoSchedule]
