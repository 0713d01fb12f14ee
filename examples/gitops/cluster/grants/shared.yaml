---
apiVersion: v1
kind: Namespace
metadata:
  name: nodeprime
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodeprime-read-classes
  namespace: nodeprime
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodeprime-read-classes
  namespace: nodeprime
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "nodeprime-read-classes"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeprime-delegate
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
rules:
- {apiGroups: [""], resources: [nodes], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeprime-delegate
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "nodeprime-delegate"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: "nodeprime:delegate"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeprime-impersonate
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
rules:
- {apiGroups: [""], resources: [users], resourceNames: ["nodeprime:delegate"], verbs: [impersonate]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeprime-impersonate
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "nodeprime-impersonate"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodeprime-brake
  namespace: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodeprime-brake
  namespace: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "nodeprime-brake"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
---
# The delegate is one user, and so one flow, which other priority levels give only a few hundred
# places. This one queues a whole fleet. It never borrows, so it cannot crowd out other requests.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: nodeprime
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 0
    borrowingLimitPercent: 0
    limitResponse:
      type: Queue
      queuing: {queues: 1, handSize: 1, queueLengthLimit: 5000}
---
# Every request of the delegate goes there, even one that will be refused.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: nodeprime
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  priorityLevelConfiguration: {name: nodeprime}
  matchingPrecedence: 600
  rules:
  - subjects:
    - {kind: User, user: {name: "nodeprime:delegate"}}
    resourceRules:
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], clusterScope: true, namespaces: ["*"]}
    nonResourceRules:
    - {verbs: ["*"], nonResourceURLs: ["*"]}
