apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: md-0, labels: {node-role.kubernetes.io/own: ""}}
spec:
  replicas: ${WORKER_MACHINE_COUNT}
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: prod
        node-role.kubernetes.io/worker:
        rack.node.cluster.x-k8s.io/row: b
      annotations:
        node.cluster.x-k8s.io/note: synced
        example.com/note: the Machine's
    spec:
      bootstrap:
        configRef: {kind: KubeadmConfigTemplate, name: workers}
      taints:
        - {key: always, value: "1", effect: NoSchedule, propagation: Always}
        - {key: once, effect: NoExecute, propagation: OnInitialization}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ ds.meta_data.local_hostname }}"
          kubeletExtraArgs:
            - {name: provider-id, value: "{{ v1.instance_id }}"}
            - {name: node-labels, value: 'disk=ssd, host={{ ds.meta_data["local_hostname"] }}'}
          taints:
            - {key: node.cloudprovider.kubernetes.io/uninitialized, value: "true", effect: NoSchedule}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: alone}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            node-labels: a=1,b=
            register-with-taints: a=1:NoSchedule,a:NoExecute
