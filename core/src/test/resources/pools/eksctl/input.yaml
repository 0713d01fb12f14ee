apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: eu-west-1, tags: {cloud: tag}}
nodeGroups:
  - name: Build_Farm
    labels: &common {role: build}
    tags: {cloud: tag}
    kubeletExtraConfig:
      kubeReserved: {cpu: 1, memory: 300Mi}
      evictionHard: {nodefs.available: "10%"}
      featureGates: {RotateKubeletServerCertificate: true}
      registerWithTaints: [{key: extra, effect: NoSchedule}]
    taints:
      build: "true:NoSchedule"
      empty: ":NoExecute"
      bare: PreferNoSchedule
managedNodeGroups:
  - name: managed
    labels: {<<: *common, size: large}
    taints: [{key: managed, value: true, effect: NoSchedule}]
