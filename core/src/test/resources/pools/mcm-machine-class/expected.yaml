apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: arm
spec:
  initialLabels:
    kubernetes.io/arch: arm64
    node.kubernetes.io/instance-type: m7g.large
    topology.kubernetes.io/region: eu-west-1
    topology.kubernetes.io/zone: eu-west-1b
  owner: {kind: MCM}
