# A tour of the fields. All of spec is optional; docs/class.md is the reference.
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: tour # becomes the label nodeprime.io/class
spec:
  labels:
    team: ml # set by the kubelet as it registers
    node-role.kubernetes.io/gpu: "" # reserved, so applied after registration
    example.com/zone: ${v1.availability_zone:-unknown} # from cloud-init's instance data
    example.com/cores: ${local.cores}
  annotations:
    example.com/owner: ML platform
  initialLabels: # set once; others may change them later
    nvidia.com/mig.config: all-disabled
  initialAnnotations: # written once; others may change them later
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
  taints: # permanent, in either form
    - nvidia.com/gpu=present:NoSchedule
    - {key: example.com/spot, value: "true", effect: PreferNoSchedule}
  initialTaints: # set at registration, removed by someone else, never put back
    - node.cilium.io/agent-not-ready=true:NoExecute
  retiredTaints: # older machines still register with it; the agent removes it
    - example.com/trial=true:NoSchedule
  sync: Always # or UntilReady or Once, to stop at the release
  startup:
    enabled: true
    taint: nodeprime.io/uninitialized:NoSchedule
    optional: [example.com/owner] # the node is released even if these cannot be written
    timeout: 10m
    onTimeout: Hold # or Release
    onReboot: Gate # or Keep
    gates: # the Node's Ready condition is always one
      - daemonSet: kube-system/cilium
      - resource: {name: nvidia.com/gpu, atLeast: 1}
      - csiDriver: ebs.csi.aws.com
      - condition: {type: NetworkUnavailable, status: "False"}
      - label: nvidia.com/mig.config.state=success
      - taintGone: node.cloudprovider.kubernetes.io/uninitialized
      - systemdUnit: nvidia-persistenced.service
      - exec: [nvidia-smi, -L]
      - http: http://127.0.0.1:9879/healthz
        stableFor: 5s
        checkTimeout: 2s
      - file: /run/warmup.done
        timeout: 2m
        onTimeout: Release
  kubelet:
    flags: [--v=2]
