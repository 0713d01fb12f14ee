apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: db-0
spec:
  labels: {tier: db, version: "1.10"}
  annotations: {example.com/note: 'costs $${PRICE} "net"'}
  initialAnnotations:
    node.machine.sapcloud.io/last-applied-anno-labels-taints: '{"metadata":{"labels":{"tier":"db","version":"1.10"},"annotations":{"example.com/note":"costs $${PRICE} \"net\""}},"spec":{"taints":[{"key":"dedicated","value":"db","effect":"NoExecute"},{"key":"node.machine.sapcloud.io/instance-not-ready","effect":"NoSchedule"}]}}'
  taints: [dedicated=db:NoExecute]
  initialTaints: [node.machine.sapcloud.io/instance-not-ready:NoSchedule]
  sync: UntilReady
