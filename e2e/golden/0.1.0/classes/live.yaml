apiVersion: nodeprime.io/v1
kind: MachineClass
metadata: {name: live}
spec:
  labels: {team: ml, node-role.kubernetes.io/gpu: "", host: "${local.hostname}"}
  annotations: {owner: ML platform, pager: "1.10"}
  initialAnnotations: {once: "true"}
  taints: ["gpu=present:NoSchedule", "host=${local.hostname}:PreferNoSchedule"]
  retiredTaints: ["trial=true:NoSchedule"]
  startup:
    taint: example.com/booting:NoSchedule
    timeout: 1h
    onTimeout: Release
    gates:
      - daemonSet: kube-system/cni
      - resource: {name: example.com/gpu, atLeast: 2}
      - csiDriver: disk.example.com
      - condition: {type: NetworkUnavailable, status: "False"}
      - taintGone: example.com/wait
      - exec: ["false"]
      - {file: /run/warm, stableFor: 5s}
