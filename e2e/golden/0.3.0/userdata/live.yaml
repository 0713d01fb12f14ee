#cloud-config
write_files:
  # begin: written by nodeprime userdata
  - path: /etc/nodeprime/class.yaml
    content: |
      # The whole class: it replaces the image's class of this name.
      apiVersion: nodeprime.io/v1
      kind: MachineClass
      metadata:
        name: live
      spec:
        labels:
          team: ml
          node-role.kubernetes.io/gpu: ""
          host: "${local.hostname}"
        annotations:
          owner: ML platform
          pager: "1.10"
        initialLabels:
          first: "true"
        initialAnnotations:
          once: "true"
        taints:
          - gpu=present:NoSchedule
          - "host=${local.hostname}:PreferNoSchedule"
        retiredTaints:
          - trial=true:NoSchedule
        maxUnhealthy: 2
        startup:
          taint: example.com/booting:NoSchedule
          timeout: 1h
          onTimeout: Release
          gates:
            - daemonSet: kube-system/cni
            - resource:
                name: example.com/gpu
                atLeast: 2
            - csiDriver: disk.example.com
            - condition:
                type: NetworkUnavailable
                status: "False"
            - taintGone: example.com/wait
              afterRelease: Report
              failFor: 30s
            - label: example.com/driver=ready
            - exec:
                - "false"
              showOutput: true
            - file: /run/warm
              stableFor: 5s
  - path: /etc/nodeprime/settings.d/90-userdata.env
    content: |
      NODEPRIME_CLASS=live
  # end: written by nodeprime userdata
