apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: cheap
spec:
  labels: {node-role.kubernetes.io/cheap: ""}
  taints: [cheap=yes:NoSchedule]
  owner: {kind: ClusterAPI, labels: [node-role.kubernetes.io/cheap]}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: eks
spec:
  labels: {cloud: aws}
  taints: [cloud=aws:NoExecute]
  owner: {kind: ClusterAPI}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: aks
spec:
  labels: {cloud: azure}
  taints: [cloud=azure:NoSchedule]
  owner: {kind: ClusterAPI}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: gke
spec:
  labels: {cloud: gcp}
  taints: [cloud=gcp:NoSchedule]
  owner: {kind: ClusterAPI}
