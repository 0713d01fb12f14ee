#cloud-config
write_files:
  # begin: written by nodeprime userdata
  - path: /etc/nodeprime/class.yaml
    content: |
      # The whole class: it replaces the image's class of this name.
      apiVersion: nodeprime.io/v1
      kind: MachineClass
      metadata:
        name: unusual
      spec:
        annotations:
          owner: ML
        initialTaints:
          - cni=wait:NoSchedule
        sync: UntilReady
        maxUnhealthy: 0
        startup:
          taint: example.com/booting:NoSchedule
          optional:
            - owner
          timeout: 20m
          onTimeout: Release
          onReboot: Keep
          onHeld:
            startUnit: poweroff.target
          gates:
            - draDriver: gpu.example.com
              waivable: false
            - file: /run/disks
              beforeKubelet: true
            - file: /run/warm
              stableFor: 5s
              timeout: 2m
              onTimeout: Hold
        kubelet:
          flags:
            - --v=2
          config:
            maxPods: 58
            evictionHard:
              nodefs.available: "10%"
          uncheckedConfig:
            newerField: true
          reserved: auto
          providerID: aws:///west/i-1
          nodeIP: 192.0.2.1
          hostnameOverride: node-b
  - path: /etc/nodeprime/settings.d/90-userdata.env
    content: |
      NODEPRIME_CLASS=unusual
  # end: written by nodeprime userdata
