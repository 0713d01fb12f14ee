apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: db-0
spec:
  labels: {tier: db, version: "1.10"}
  annotations: {example.com/note: 'costs $${PRICE} "net"'}
  taints: [dedicated=db:NoExecute]
  initialTaints: [node.machine.sapcloud.io/instance-not-ready:NoSchedule]
  owner: {kind: MCM, labels: [tier, version], annotations: [example.com/note], taints: ["dedicated:NoExecute"]}
