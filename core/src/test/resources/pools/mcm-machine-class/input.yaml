apiVersion: machine.sapcloud.io/v1alpha1
kind: MachineClass
metadata: {name: arm, namespace: a, labels: {own: class}}
providerSpec: {tags: {cloud: tag}, labels: {cloud: label}}
nodeTemplate: {instanceType: m7g.large, region: eu-west-1, zone: eu-west-1b, architecture: arm64}
