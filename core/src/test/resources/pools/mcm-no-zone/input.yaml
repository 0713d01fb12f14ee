apiVersion: machine.sapcloud.io/v1alpha1
kind: MachineClass
metadata: {name: regional}
nodeTemplate: {region: northeurope, zone: no-zone}
