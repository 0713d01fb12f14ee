#cloud-config
write_files:
  # begin: written by nodeprime userdata
  - path: /etc/nodeprime/class.yaml
    content: |
      # The whole class: it replaces the image's class of this name.
      apiVersion: nodeprime.io/v1
      kind: MachineClass
      metadata:
        name: owned
      spec:
        labels:
          team: ml
          tier: web
        annotations:
          owner: ML
        taints:
          - gpu=present:NoSchedule
        startup:
          followPublished: false
          onHeld:
            condition: ExampleUsable
          gates:
            - label: example.com/ready
  - path: /etc/nodeprime/settings.d/90-userdata.env
    content: |
      NODEPRIME_CLASS=owned
  # end: written by nodeprime userdata
