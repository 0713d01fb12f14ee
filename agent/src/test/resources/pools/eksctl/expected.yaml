apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: build-farm
spec:
  labels: {role: build}
  taints: [build=true:NoSchedule, empty:NoExecute, bare:PreferNoSchedule]
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: managed
spec:
  labels: {role: build, size: large}
  taints: [managed=true:NoSchedule]
  sync: UntilReady
