# The class that the start-up caches are trained on. What it does not use is loaded from the jar.
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata: {name: training}
spec:
  labels:
    team: ml
    node-role.kubernetes.io/gpu: ""
    example.com/zone: ${v1.availability_zone:-unknown}
  annotations:
    example.com/owner: ML platform
  taints:
    - nvidia.com/gpu=present:NoSchedule
    - {key: example.com/spot, effect: PreferNoSchedule}
  initialTaints: [node.cilium.io/agent-not-ready=true:NoExecute]
  startup:
    timeout: 2m
    gates:
      - daemonSet: kube-system/cilium
      - resource: {name: nvidia.com/gpu, atLeast: 1}
      - file: /etc/nodeprime/class.yaml
      - exec: ["true"]
  kubelet:
    flags: [--v=2]
    config: {maxPods: 58}
    reserved: auto
