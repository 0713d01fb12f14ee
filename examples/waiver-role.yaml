# The least that `nodeprime waive` needs. Bind both roles to whoever is on call.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: nodeprime-waiver}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list]}
  # Only for --node.
  - {apiGroups: [""], resources: [nodes, nodes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: nodeprime-waiver, namespace: nodeprime}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  # Only for --class. This also allows editing a published class, unless you give update the
  # resourceNames of the waivers: CLASS.waivers.written-by-nodeprime-waive.not-part-of-any-sync.nodeprime.io
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], verbs: [update]}
