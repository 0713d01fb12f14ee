apiVersion: nodeprime.io/v1
kind: MachineClass
metadata: {name: gpu}
spec:
  extends: [company]
  labels: {team: ml}
  taints: ["nvidia.com/gpu=present:NoSchedule"]
  startup:
    gates:
      - resource: nvidia.com/gpu
