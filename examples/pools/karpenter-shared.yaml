# Two Karpenter NodePools with one class, and so with one user data and one EC2NodeClass. Each names
# the class in a label, and keeps what sets it apart.
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: training
spec:
  taints:
    - nvidia.com/gpu=present:NoSchedule
  startup:
    gates:
      - resource: nvidia.com/gpu
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: training-on-demand
spec:
  template:
    metadata:
      labels:
        nodeprime.io/class: training
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: training}
      requirements:
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
      taints:
        - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
      startupTaints:
        - {key: nodeprime.io/uninitialized, effect: NoSchedule}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: training-spot
spec:
  template:
    metadata:
      labels:
        nodeprime.io/class: training
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: training}
      requirements:
        - {key: karpenter.sh/capacity-type, operator: In, values: [spot]}
      taints:
        - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
        - {key: example.com/spot, effect: NoSchedule} # on this NodePool's nodes only
      startupTaints:
        - {key: nodeprime.io/uninitialized, effect: NoSchedule}
