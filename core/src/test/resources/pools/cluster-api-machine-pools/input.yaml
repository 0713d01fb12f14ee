apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: cheap}
spec:
  template:
    metadata:
      labels: {node-role.kubernetes.io/cheap: "", machine: not-for-the-node}
    spec:
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig, name: join}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata: {name: join}
spec:
  joinConfiguration:
    nodeRegistration:
      taints: [{key: cheap, value: "yes", effect: NoSchedule}]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: eks}
spec:
  template:
    spec:
      bootstrap: {dataSecretName: unused}
      infrastructureRef: {kind: AWSManagedMachinePool, name: eks}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AWSManagedMachinePool
metadata: {name: eks}
spec:
  eksNodegroupName: prod_eks
  labels: {cloud: aws}
  taints: [{key: cloud, value: aws, effect: no-execute}]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: aks}
spec:
  template:
    spec:
      bootstrap: {dataSecretName: unused}
      infrastructureRef: {kind: AzureManagedMachinePool, name: aks}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePool
metadata: {name: aks}
spec:
  name: pool1
  nodeLabels: {cloud: azure}
  taints: [{key: cloud, value: azure, effect: NoSchedule}]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: gke}
spec:
  template:
    spec:
      bootstrap: {dataSecretName: unused}
      infrastructureRef: {kind: GCPManagedMachinePool, name: gke}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPManagedMachinePool
metadata: {name: gke}
spec:
  additionalLabels: {billing: not-for-the-node}
  kubernetesLabels: {cloud: gcp}
  kubernetesTaints: [{key: cloud, value: gcp, effect: NoSchedule}]
