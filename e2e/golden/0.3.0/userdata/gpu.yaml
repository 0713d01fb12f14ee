#cloud-config
write_files:
  # begin: written by nodeprime userdata
  - path: /etc/nodeprime/class.yaml
    content: |
      # The whole class: it replaces the image's class of this name.
      apiVersion: nodeprime.io/v1
      kind: MachineClass
      metadata:
        name: gpu
      spec:
        labels:
          team: ml
          node-role.kubernetes.io/gpu: ""
        annotations:
          example.com/owner: ML platform
        taints:
          - nvidia.com/gpu=present:NoSchedule
        startup:
          gates:
            - resource: nvidia.com/gpu
  - path: /etc/nodeprime/settings.d/90-userdata.env
    content: |
      NODEPRIME_CLASS=gpu
  # end: written by nodeprime userdata
