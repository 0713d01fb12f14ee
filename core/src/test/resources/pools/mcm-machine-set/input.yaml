apiVersion: machine.sapcloud.io/v1alpha1
kind: MachineClass
metadata: {name: arm, namespace: a, labels: {own: class}}
providerSpec: {tags: {cloud: tag}, labels: {cloud: label}}
nodeTemplate: {instanceType: m7g.large, region: eu-west-1, zone: eu-west-1b, architecture: arm64}
---
apiVersion: machine.sapcloud.io/v1alpha1
kind: MachineClass
metadata: {name: arm, namespace: b, labels: {own: class}}
providerSpec: {tags: {cloud: tag}, labels: {cloud: label}}
nodeTemplate: {instanceType: c7g.metal, region: eu-west-1, zone: eu-west-1b, architecture: arm64}
---
apiVersion: v1
kind: Secret
metadata: {name: cloud, namespace: a}
stringData: {password: not-for-the-node}
---
apiVersion: machine.sapcloud.io/v1alpha1
kind: MachineSet
metadata: {name: batch, namespace: a}
spec:
  template:
    metadata: {labels: {own: template}}
    spec:
      class: {kind: MachineClass, name: arm}
      nodeTemplate:
        spec:
          taints: [{key: batch, effect: NoSchedule}]
