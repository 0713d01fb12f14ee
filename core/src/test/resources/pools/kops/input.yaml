apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: nodes-a, labels: {kops.k8s.io/cluster: prod}}
spec:
  cloudLabels: {cloud: tag}
  nodeLabels: {kops.k8s.io/instancegroup: nodes-a}
  taints: [dedicated=search:NoSchedule, "spot:PreferNoSchedule"]
