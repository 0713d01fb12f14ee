---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "batch"
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  namespace: nodeprime
data:
  class.yaml: |
    format: 1
    labels:
      example.com/environment: production
      team: data
    annotations: {}
    taints:
      - example.com/batch=true:NoSchedule
  gates.yaml: |
    format: 1
    gates:
      - condition:
          type: Ready
          status: "True"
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
  name: nodeprime-class-batch
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
rules:
- {apiGroups: [nodeprime.io], resources: [machineclasses], resourceNames: ["batch"], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeprime-class-batch
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "nodeprime-class-batch"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: "nodeprime:delegate"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodeprime-class-batch
  namespace: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
rules:
- {apiGroups: [nodeprime.io], resources: [brakes], resourceNames: ["batch"], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodeprime-class-batch
  namespace: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "nodeprime-class-batch"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
