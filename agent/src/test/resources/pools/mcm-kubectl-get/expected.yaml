apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: web
spec:
  labels: {node.kubernetes.io/instance-type: m5.large}
  annotations: {example.com/owner: Web}
  initialAnnotations:
    node.machine.sapcloud.io/last-applied-anno-labels-taints: '{"metadata":{"labels":{},"annotations":{"example.com/owner":"Web"}},"spec":{"taints":[{"key":"web","value":"true","effect":"PreferNoSchedule"}]}}'
  taints: [web=true:PreferNoSchedule]
  sync: UntilReady
