apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: web
spec:
  initialLabels: {node.kubernetes.io/instance-type: m5.large}
  annotations: {example.com/owner: Web}
  taints: [web=true:PreferNoSchedule]
  owner: {kind: MCM, annotations: [example.com/owner], taints: ["web:PreferNoSchedule"]}
