apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata: {name: prod, labels: {own: shoot}}
spec:
  provider:
    workers:
      - name: plain
        machine: {type: m5.large}
      - name: cache
        labels: {tier: cache}
        annotations: {example.com/owner: Storage}
        taints:
          - {key: tier, value: cache, effect: NoSchedule}
