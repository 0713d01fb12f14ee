apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: md-0
spec:
  labels: {node-role.kubernetes.io/worker: ""}
  taints: [edge:NoSchedule]
  owner: {kind: ClusterAPI, labels: [node-role.kubernetes.io/worker]}
