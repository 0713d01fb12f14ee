#cloud-config
write_files:
  # begin: written by nodeprime userdata
  - path: /etc/nodeprime/class.yaml
    content: |
      # The whole class: it replaces the image's class of this name.
      apiVersion: nodeprime.io/v1
      kind: MachineClass
      metadata:
        name: tour
      spec:
        labels:
          team: ml
          node-role.kubernetes.io/gpu: ""
          example.com/zone: "${v1.availability_zone:-unknown}"
          example.com/cores: "${local.cores}"
        annotations:
          example.com/owner: ML platform
        initialLabels:
          nvidia.com/mig.config: all-disabled
        initialAnnotations:
          cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
        taints:
          - nvidia.com/gpu=present:NoSchedule
          - key: example.com/spot
            value: "true"
            effect: PreferNoSchedule
        initialTaints:
          - node.cilium.io/agent-not-ready=true:NoExecute
        retiredTaints:
          - example.com/trial=true:NoSchedule
        sync: Always
        startup:
          enabled: true
          taint: nodeprime.io/uninitialized:NoSchedule
          optional:
            - example.com/owner
          timeout: 10m
          onTimeout: Hold
          onReboot: Gate
          gates:
            - daemonSet: kube-system/cilium
            - resource:
                name: nvidia.com/gpu
                atLeast: 1
            - csiDriver: ebs.csi.aws.com
            - condition:
                type: NetworkUnavailable
                status: "False"
            - label: nvidia.com/mig.config.state=success
            - taintGone: node.cloudprovider.kubernetes.io/uninitialized
            - systemdUnit: nvidia-persistenced.service
            - exec:
                - nvidia-smi
                - -L
            - http: http://127.0.0.1:9879/healthz
              stableFor: 5s
              checkTimeout: 2s
            - file: /run/warmup.done
              timeout: 2m
              onTimeout: Release
        kubelet:
          flags:
            - --v=2
  - path: /etc/nodeprime/settings.d/90-userdata.env
    content: |
      NODEPRIME_CLASS=tour
  # end: written by nodeprime userdata
