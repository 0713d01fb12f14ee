---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "gpu"
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  namespace: nodeprime
data:
  class.yaml: |
    format: 1
    labels:
      example.com/environment: production
      team: ml
    annotations: {}
    taints:
      - nvidia.com/gpu=present:NoSchedule
  gates.yaml: |
    format: 1
    gates:
      - condition:
          type: Ready
          status: "True"
        timeout: "15m"
        onTimeout: Hold
      - resource:
          name: nvidia.com/gpu
          atLeast: 1
        timeout: "15m"
        onTimeout: Hold
  extras.yaml: |
    format: 1
  machine.yaml: |
    format: 1
    sync: Always
    startupTaints: []
    checksums: {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeprime-class-gpu
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
rules:
- {apiGroups: [nodeprime.io], resources: [machineclasses], resourceNames: ["gpu"], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeprime-class-gpu
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "nodeprime-class-gpu"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: "nodeprime:delegate"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodeprime-class-gpu
  namespace: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
rules:
- {apiGroups: [nodeprime.io], resources: [brakes], resourceNames: ["gpu"], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodeprime-class-gpu
  namespace: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "nodeprime-class-gpu"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
