apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: regional
spec:
  initialLabels: {topology.kubernetes.io/region: northeurope}
  owner: {kind: MCM}
