apiVersion: machine.sapcloud.io/v1alpha1
kind: Machine
metadata:
  name: db-0
  labels: {own: machine}
  annotations: {machinepriority.machine.sapcloud.io: "3"}
spec:
  class: {kind: MachineClass, name: not-given}
  nodeTemplate:
    metadata:
      creationTimestamp: null
      labels: {tier: db, version: 1.10}
      annotations: {example.com/note: 'costs ${PRICE} "net"'}
    spec:
      taints:
        - {key: dedicated, value: db, effect: NoExecute, timeAdded: null}
        - {key: node.machine.sapcloud.io/instance-not-ready, effect: NoSchedule}
