apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team}
spec:
  topology:
    classRef: {name: standard, namespace: shared}
    variables: [{name: region, value: north}]
    workers:
      machineDeployments:
        - class: general
          name: web
          metadata:
            labels: {node.cluster.x-k8s.io/from: cluster, machine: not-for-the-node}
          taints: [{key: from, value: cluster, effect: NoSchedule, propagation: Always}]
        - {class: general, name: plain}
      machinePools:
        - {class: cheap, name: spot}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: standard, namespace: shared}
spec:
  workers:
    machineDeployments:
      - class: general
        metadata:
          labels: {node.cluster.x-k8s.io/from: class}
        bootstrap:
          templateRef: {kind: KubeadmConfigTemplate, name: join}
        taints:
          - {key: from, value: class, effect: NoSchedule, propagation: Always}
          - {key: warm-up, effect: NoSchedule, propagation: OnInitialization}
      - class: unused
        bootstrap:
          templateRef: {kind: KubeadmConfigTemplate, name: unused}
        taints: [{key: unused, effect: NoSchedule, propagation: Always}]
    machinePools:
      - class: cheap
        bootstrap:
          templateRef: {kind: KubeadmConfigTemplate, name: join}
  patches:
    - name: cloud
      definitions:
        - selector:
            kind: KubeadmConfigTemplate
            matchResources: {machineDeploymentClass: {names: [general]}}
          jsonPatches:
            - op: add
              path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
              value: {name: cloud-provider, value: external}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: join, namespace: shared}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: node-labels, value: disk=ssd}]
          taints: [{key: from, value: template, effect: NoSchedule}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: unused, namespace: shared}
