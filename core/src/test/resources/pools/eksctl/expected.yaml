apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: build-farm
spec:
  labels: {role: build}
  taints: [extra:NoSchedule, build=true:NoSchedule, empty:NoExecute, bare:PreferNoSchedule]
  kubelet:
    config:
      kubeReserved: {cpu: "1", memory: 300Mi}
      evictionHard: {nodefs.available: 10%}
      featureGates: {RotateKubeletServerCertificate: true}
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: managed
spec:
  labels: {role: build, size: large}
  taints: [managed=true:NoSchedule]
