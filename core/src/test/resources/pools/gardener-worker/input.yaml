apiVersion: extensions.gardener.cloud/v1alpha1
kind: Worker
metadata: {name: shop, namespace: shoot--web--shop}
spec:
  type: aws
  pools:
    - name: cache
      minimum: 0
      architecture: arm64
      labels: {tier: cache}
      annotations: {example.com/owner: web}
      taints: [{key: tier, value: cache, effect: NoSchedule}]
    - name: bare
