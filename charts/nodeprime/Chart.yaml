apiVersion: v2
name: nodeprime
description: The nodeprime agent as a pod, which releases its node once the node is ready
type: application
version: 0.3.0
appVersion: 0.3.0
# From 1.30 a pod's token names its Node. "-0" admits versions such as 1.30.4-eks-1.
kubeVersion: ">=1.30.0-0"
