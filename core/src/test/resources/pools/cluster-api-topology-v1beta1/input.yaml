apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: standard}
spec:
  workers:
    machineDeployments:
      - class: general
        template:
          metadata:
            labels: {node-role.kubernetes.io/worker: ""}
          bootstrap:
            ref: {kind: RKE2ConfigTemplate, name: agent}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: RKE2ConfigTemplate
metadata: {name: agent}
spec: {template: {spec: {agentConfig: {nodeTaints: ["edge:NoSchedule"]}}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  topology:
    class: ${CLUSTER_CLASS:=standard}
    workers:
      machineDeployments: [{class: general, name: md-0}]
