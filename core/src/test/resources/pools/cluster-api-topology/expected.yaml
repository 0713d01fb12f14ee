apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: web
spec:
  labels: {disk: ssd, node.cluster.x-k8s.io/from: cluster}
  taints: [from=cluster:NoSchedule]
  initialTaints: [warm-up:NoSchedule]
  owner: {kind: ClusterAPI, labels: [node.cluster.x-k8s.io/from], taints: ["from:NoSchedule"]}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: plain
spec:
  labels: {disk: ssd, node.cluster.x-k8s.io/from: class}
  taints: [from=class:NoSchedule]
  initialTaints: [warm-up:NoSchedule]
  owner: {kind: ClusterAPI, labels: [node.cluster.x-k8s.io/from], taints: ["from:NoSchedule"]}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: spot
spec:
  labels: {disk: ssd}
  taints: [from=template:NoSchedule]
  owner: {kind: ClusterAPI}
