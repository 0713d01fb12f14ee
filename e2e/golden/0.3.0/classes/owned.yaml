# A pool whose owner decides some keys, and whose gates stay on the machine.
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata: {name: owned}
spec:
  owner: {kind: ClusterAPI, labels: [team], annotations: [owner], taints: ["gpu:NoSchedule"]}
  labels: {team: ml, tier: web}
  annotations: {owner: ML}
  taints: ["gpu=present:NoSchedule"]
  startup:
    followPublished: false
    onHeld: {condition: ExampleUsable}
    gates:
      - label: example.com/ready
