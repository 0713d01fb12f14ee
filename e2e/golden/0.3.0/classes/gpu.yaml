# A GPU pool: only pods that tolerate the GPU taint land here, and only once a GPU is usable.
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: gpu
spec:
  labels:
    team: ml
    node-role.kubernetes.io/gpu: "" # the kubelet refuses this one, so the agent applies it
  annotations:
    example.com/owner: ML platform
  taints:
    - nvidia.com/gpu=present:NoSchedule
  startup:
    gates:
      - resource: nvidia.com/gpu
