apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: nodes-a
spec:
  labels: {kops.k8s.io/instancegroup: nodes-a}
  taints: [dedicated=search:NoSchedule, spot:PreferNoSchedule]
