apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: eu-west-1, tags: {cloud: tag}}
nodeGroups:
  - name: Build_Farm
    labels: &common {role: build}
    tags: {cloud: tag}
    taints:
      build: "true:NoSchedule"
      empty: ":NoExecute"
      bare: PreferNoSchedule
managedNodeGroups:
  - name: managed
    labels: {<<: *common, size: large}
    taints: [{key: managed, value: true, effect: NoSchedule}]
