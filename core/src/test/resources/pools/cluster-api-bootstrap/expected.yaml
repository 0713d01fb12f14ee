apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: eks
spec:
  owner: {kind: ClusterAPI}
  labels: {store: ssd}
  taints: [store=ssd:NoSchedule]
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: nodeadm
spec:
  owner: {kind: ClusterAPI}
  labels: {a: "1"}
  taints: [a:NoExecute]
  kubelet: {config: {maxPods: 40}}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: rke2
spec:
  owner: {kind: ClusterAPI}
  labels: {b: "2", c: "3", host: "${ds.meta_data.local_hostname}"}
  annotations: {example.com/owner: web}
  taints: [b=2:NoSchedule]
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: k3s
spec:
  owner: {kind: ClusterAPI}
  labels: {d: "4"}
  taints: [d=4:NoSchedule]
  initialTaints: [node.cilium.io/agent-not-ready:NoExecute]
