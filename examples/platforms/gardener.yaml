# The classes of one machine image for all worker pools of a Gardener Shoot. A worker has no field for
# user data, so bake them in. /usr is read-only on Garden Linux, hence the prefix:
#   nodeprime install --root /mnt/image --prefix /opt/nodeprime -c examples/platforms/gardener.yaml
# A machine takes the class that its label worker.gardener.cloud/pool names. So every pool in
# spec.provider.workers that uses the image needs a class of its name here.
# Node-critical DaemonSets must tolerate nodeprime.io/uninitialized, or Gardener does not wait for them.
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: general
spec:
  startup:
    gates:
      - systemdUnit: containerd.service
---
apiVersion: nodeprime.io/v1
kind: MachineClass
metadata:
  name: gpu
spec:
  labels:
    team: ml
  taints:
    - nvidia.com/gpu=present:NoSchedule
  startup:
    gates:
      - resource: nvidia.com/gpu
