# The MachineDeployment stands for its entry in the topology, and for all that it owns.
apiVersion: v1
kind: List
items:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    metadata: {name: prod}
    spec:
      topology:
        classRef: {name: standard}
        workers: {machineDeployments: [{class: general, name: web}]}
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata:
      name: prod-web-b7k2p
      labels: {topology.cluster.x-k8s.io/deployment-name: web}
      ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
    spec:
      clusterName: prod
      template: {spec: {taints: [{key: web, effect: NoSchedule, propagation: Always}]}}
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineSet
    metadata:
      name: set
      ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, name: prod-web-b7k2p}]
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Machine
    metadata:
      name: machine
      ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineSet, name: set}]
  - apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
    kind: KubeadmConfig
    metadata:
      name: config
      ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: machine}]
