apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: prod-web-b7k2p
spec:
  taints: [web:NoSchedule]
  owner: {kind: ClusterAPI, taints: ["web:NoSchedule"]}
