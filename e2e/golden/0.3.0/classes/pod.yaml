# A pool whose agent runs as a pod.
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata: {name: pod}
spec:
  agent: Pod
  nodeSelector: {example.com/pool: gpu}
  labels: {team: ml}
  taints: ["gpu=present:NoSchedule"]
  startup:
    onHeld: {condition: ExampleUsable}
    gates:
      - daemonSet: kube-system/cni
      - csiDriver: disk.example.com
      - draDriver: gpu.example.com
