apiVersion: kops/v1alpha2
kind: InstanceGroup
metadata: {name: old}
spec:
  taints: [age=old:NoSchedule]
