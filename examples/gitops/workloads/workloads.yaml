# What must go on fitting, and the DaemonSets that gates wait for.
# The check reads these; nothing here applies them.
apiVersion: apps/v1
kind: Deployment
metadata: {name: inference, namespace: ml}
spec:
  selector: {matchLabels: {app: inference}}
  template:
    metadata: {labels: {app: inference}}
    spec:
      nodeSelector: {team: ml}
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers: [{name: main, image: example.com/inference}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: data}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          nodeSelector: {team: data}
          tolerations: [{key: example.com/batch, operator: Exists}]
          containers: [{name: main, image: example.com/report}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: device-plugin, namespace: kube-system}
spec:
  selector: {matchLabels: {app: device-plugin}}
  template:
    metadata: {labels: {app: device-plugin}}
    spec:
      nodeSelector: {nodeprime.io/class: gpu}
      tolerations: [{operator: Exists}]
      containers: [{name: main, image: example.com/device-plugin}]
      volumes: [{name: plugins, hostPath: {path: /var/lib/kubelet/device-plugins}}]
