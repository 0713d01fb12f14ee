apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: md-0
spec:
  labels:
    disk: ssd
    host: ${ds.meta_data.local_hostname}
    node-role.kubernetes.io/worker: ""
    rack.node.cluster.x-k8s.io/row: b
  annotations: {node.cluster.x-k8s.io/note: synced}
  taints: [always=1:NoSchedule]
  initialTaints: [once:NoExecute, node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule]
  owner:
    kind: ClusterAPI
    labels: [node-role.kubernetes.io/worker, rack.node.cluster.x-k8s.io/row]
    annotations: [node.cluster.x-k8s.io/note]
    taints: ["always:NoSchedule"]
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: alone
spec:
  labels: {a: "1", b: ""}
  taints: [a=1:NoSchedule, a:NoExecute]
