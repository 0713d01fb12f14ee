---
# The delegate may make exactly the change that the target Node asked for, once.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeprime-delegate
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
  - name: by-the-delegate
    expression: request.userInfo.username == 'nodeprime:delegate'
  variables:
  - name: oldTaints
    expression: oldObject.spec.?taints.orValue([])
  - name: newTaints
    expression: object.spec.?taints.orValue([])
  - name: addedTaints
    expression: variables.newTaints.filter(t, !(t in variables.oldTaints))
  - name: removedTaints
    expression: variables.oldTaints.filter(t, !(t in variables.newTaints))
  - name: oldLabels
    expression: oldObject.metadata.?labels.orValue({})
  - name: newLabels
    expression: object.metadata.?labels.orValue({})
  - name: setLabels
    expression: >-
      variables.newLabels.filter(k,
      !(k in variables.oldLabels) || variables.oldLabels[k] != variables.newLabels[k])
  - name: removedLabels
    expression: variables.oldLabels.filter(k, !(k in variables.newLabels))
  - name: oldNotes
    expression: oldObject.metadata.?annotations.orValue({})
  - name: newNotes
    expression: object.metadata.?annotations.orValue({})
  - name: oldOwned
    expression: "'nodeprime.io/owned' in variables.oldNotes ? variables.oldNotes['nodeprime.io/owned'].split(' ') : []"
  - name: newOwned
    expression: "'nodeprime.io/owned' in variables.newNotes ? variables.newNotes['nodeprime.io/owned'].split(' ') : []"
  - name: claimed
    expression: variables.newOwned.filter(x, !(x in variables.oldOwned))
  - name: asked
    expression: "'nodeprime.io/request' in variables.oldNotes ? variables.oldNotes['nodeprime.io/request'].split(' ') : []"
  - name: disowned
    expression: variables.oldOwned.filter(x, !(x in variables.newOwned))
  - name: done
    expression: >-
      variables.addedTaints.map(t, '+taint:' + t.key + '=' + t.?value.orValue('') + ':' + t.effect)
      + variables.removedTaints.map(t, '-taint:' + t.key + '=' + t.?value.orValue('') + ':' + t.effect)
      + variables.setLabels.map(k, '+label:' + k + '=' + variables.newLabels[k])
      + variables.removedLabels.map(k, '-label:' + k)
      + variables.claimed.map(x, '+own:' + x)
      + variables.disowned.map(x, '-own:' + x)
  validations:
  - reason: Forbidden
    message: "the change is not the one that this Node asked for"
    expression: >-
      size(variables.done) > 0 && size(variables.done) == size(variables.asked)
      && variables.done.all(x, x in variables.asked)
  - reason: Forbidden
    message: "the change is not the one that this Node asked for"
    expression: >-
      size(variables.done) == size(variables.asked) && variables.asked.all(x, x in variables.done)
  - reason: Forbidden
    message: "the request must be cleared as it is served"
    expression: >-
      !('nodeprime.io/request' in variables.newNotes)
  - reason: Forbidden
    message: "the delegate may change only taints, labels and its own record"
    expression: >-
      dyn(object.spec).all(k, k == 'taints'
      || (k in dyn(oldObject.spec) && dyn(object.spec)[k] == dyn(oldObject.spec)[k]))
      && dyn(oldObject.spec).all(k, k == 'taints' || k in dyn(object.spec))
      && dyn(object.metadata).all(k, k in ['labels', 'annotations', 'managedFields']
      || (k in dyn(oldObject.metadata) && dyn(object.metadata)[k] == dyn(oldObject.metadata)[k]))
      && dyn(oldObject.metadata).all(k, k in ['labels', 'annotations', 'managedFields'] || k in dyn(object.metadata))
      && variables.newNotes.all(k, k == 'nodeprime.io/owned'
      || (k in variables.oldNotes && variables.oldNotes[k] == variables.newNotes[k]))
      && variables.oldNotes.all(k, k in ['nodeprime.io/owned', 'nodeprime.io/request'] || k in variables.newNotes)
      && variables.addedTaints.all(t, !has(t.timeAdded))
      && size(variables.newOwned) + size(variables.disowned) <= size(variables.oldOwned) + size(variables.claimed)
  - reason: Forbidden
    message: "a Node's class is fixed at registration"
    expression: >-
      !('nodeprime.io/class' in variables.setLabels + variables.removedLabels)
  # A class's own policy matches only its Nodes, so this rule covers those that none matches.
  # A Node with no class, whose kubelet missed its flags, may only add taints to keep pods off itself.
  - reason: Forbidden
    message: "this Node's class is not published"
    expression: >-
      variables.oldLabels[?'nodeprime.io/class'].orValue('') != ''
      ? authorizer.group('nodeprime.io').resource('machineclasses')
      .name(variables.oldLabels['nodeprime.io/class']).check('use').allowed()
      : variables.done.all(x, x.startsWith('+taint:'))
      && variables.addedTaints.exists(t, t.key + '=' + t.?value.orValue('') + ':' + t.effect == 'nodeprime.io/uninitialized=:NoSchedule')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodeprime-delegate
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: nodeprime-delegate
  validationActions: [Deny]
---
# No node can change its class or write the record of what the delegate may remove.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeprime-node
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [nodes, nodes/status]}
  matchConditions:
  - name: by-a-node
    expression: "'system:nodes' in request.userInfo.groups"
  validations:
  - reason: Forbidden
    message: "a node may not write nodeprime.io/owned"
    expression: >-
      oldObject == null ? !object.metadata.?annotations[?'nodeprime.io/owned'].hasValue()
      : object.metadata.?annotations[?'nodeprime.io/owned'] == oldObject.metadata.?annotations[?'nodeprime.io/owned']
  - reason: Forbidden
    message: "a Node's class is fixed at registration"
    expression: >-
      oldObject == null
      || object.metadata.?labels[?'nodeprime.io/class'] == oldObject.metadata.?labels[?'nodeprime.io/class']
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodeprime-node
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: nodeprime-node
  validationActions: [Deny]
---
apiVersion: v1
kind: Namespace
metadata:
  name: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
---
# The places that maxUnhealthy counts. A node that abuses them can only keep others from a place.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [configmaps]}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: nodeprime-brake}
  matchConditions:
  - name: by-a-node
    expression: "'system:nodes' in request.userInfo.groups || request.userInfo.username == 'system:serviceaccount:nodeprime:nodeprime-agent'"
  variables:
  - name: place
    expression: "dyn(request.operation == 'DELETE' ? oldObject : object)"
  - name: meta
    expression: variables.place.metadata
  - name: data
    expression: variables.place.?data.orValue({})
  - name: pool
    expression: variables.meta.?labels[?'nodeprime.io/class'].orValue('')
  - name: forTaint
    expression: variables.meta.name.matches('[.]taint-[0-9]+$')
  validations:
  - reason: Forbidden
    message: "a node may write or delete only a place in its own name"
    expression: >-
      'system:node:' + variables.data[?'node'].orValue('') == request.userInfo.username
      || (request.userInfo.username == 'system:serviceaccount:nodeprime:nodeprime-agent' && request.userInfo.?extra[?'authentication.kubernetes.io/pod-uid'].hasValue() && request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([]) == [variables.data[?'node'].orValue('')])
  - reason: Forbidden
    message: "a place for the taint is never changed, and one for onHeld is never deleted"
    expression: >-
      request.operation != (variables.forTaint ? 'UPDATE' : 'DELETE')
  - reason: Forbidden
    message: "a place is named CLASS.taint-N or CLASS.held-N, with N below 1000, and has its class as its only label"
    expression: >-
      request.operation == 'DELETE' || (size(variables.meta.?labels.orValue({})) == 1
      && variables.meta.name.startsWith(variables.pool + '.')
      && variables.meta.name.substring(size(variables.pool)).matches('^[.](taint|held)-(0|[1-9][0-9]{0,8})$')
      && int(variables.meta.name.substring(variables.meta.name.lastIndexOf('-') + 1)) < 1000)
  - reason: Forbidden
    message: "the class of this place is not published"
    expression: >-
      request.operation == 'DELETE' || (variables.pool != ''
      && authorizer.group('nodeprime.io').resource('brakes').namespace('nodeprime-brake').name(variables.pool).check('use').allowed())
  - reason: Forbidden
    message: "a place holds its node, its holder and for onHeld a time, and nothing else"
    expression: >-
      request.operation == 'DELETE' || (size(variables.data) == (variables.forTaint ? 2 : 3)
      && 'holder' in variables.data && size(variables.data.holder) <= 128
      && !has(variables.place.binaryData) && !has(variables.place.immutable)
      && !has(variables.meta.annotations) && !has(variables.meta.finalizers) && !has(variables.meta.generateName)
      && size(variables.meta.?managedFields.orValue([])) <= 4
      && variables.meta.?managedFields.orValue([]).all(m, !has(m.fieldsV1)
      || size(m.fieldsV1) <= 4 && m.fieldsV1.all(k4, size(k4) <= 80 && size(m.fieldsV1[k4]) <= 4 && m.fieldsV1[k4].all(k3, size(k3) <= 80 && size(m.fieldsV1[k4][k3]) <= 4 && m.fieldsV1[k4][k3].all(k2, size(k2) <= 80 && size(m.fieldsV1[k4][k3][k2]) <= 4 && m.fieldsV1[k4][k3][k2].all(k1, size(k1) <= 80 && size(m.fieldsV1[k4][k3][k2][k1]) == 0))))))
  - reason: Forbidden
    message: "a place for the taint is owned by its Node alone, and one for onHeld by nothing"
    expression: >-
      request.operation == 'DELETE' || (size(variables.meta.?ownerReferences.orValue([])) == (variables.forTaint ? 1 : 0)
      && variables.meta.?ownerReferences.orValue([]).all(o, o.apiVersion == 'v1' && o.kind == 'Node'
      && o.name == variables.data.node && o.uid == variables.data.holder
      && !has(o.controller) && !has(o.blockOwnerDeletion)))
  - reason: Forbidden
    message: "a place's time is as in 2030-01-01T00:00:00Z, and only goes forward"
    expression: >-
      variables.forTaint || (variables.data[?'time'].orValue('').matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$')
      && (oldObject == null || variables.data.time >= oldObject.?data[?'time'].orValue('')))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: nodeprime-brake
  validationActions: [Deny]
---
# What the delegate may do for Nodes of the class live.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeprime-class-live
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
    objectSelector:
      matchLabels: {nodeprime.io/class: "live"}
  matchConditions:
  - name: by-the-delegate
    expression: request.userInfo.username == 'nodeprime:delegate'
  variables:
  - name: oldTaints
    expression: oldObject.spec.?taints.orValue([])
  - name: newTaints
    expression: object.spec.?taints.orValue([])
  - name: addedTaints
    expression: variables.newTaints.filter(t, !(t in variables.oldTaints))
  - name: removedTaints
    expression: variables.oldTaints.filter(t, !(t in variables.newTaints))
  - name: oldLabels
    expression: oldObject.metadata.?labels.orValue({})
  - name: newLabels
    expression: object.metadata.?labels.orValue({})
  - name: setLabels
    expression: >-
      variables.newLabels.filter(k,
      !(k in variables.oldLabels) || variables.oldLabels[k] != variables.newLabels[k])
  - name: removedLabels
    expression: variables.oldLabels.filter(k, !(k in variables.newLabels))
  - name: oldNotes
    expression: oldObject.metadata.?annotations.orValue({})
  - name: newNotes
    expression: object.metadata.?annotations.orValue({})
  - name: oldOwned
    expression: "'nodeprime.io/owned' in variables.oldNotes ? variables.oldNotes['nodeprime.io/owned'].split(' ') : []"
  - name: newOwned
    expression: "'nodeprime.io/owned' in variables.newNotes ? variables.newNotes['nodeprime.io/owned'].split(' ') : []"
  - name: claimed
    expression: variables.newOwned.filter(x, !(x in variables.oldOwned))
  - name: taints
    expression: >-
      ['gpu=present:NoSchedule']
  - name: anyValueSlots
    expression: >-
      ['host:PreferNoSchedule']
  - name: permanentSlots
    expression: >-
      ['gpu:NoSchedule', 'host:PreferNoSchedule']
  - name: startupTaints
    expression: >-
      ['example.com/booting=:NoSchedule', 'nodeprime.io/uninitialized=:NoSchedule']
  - name: startupSlots
    expression: >-
      ['example.com/booting:NoSchedule', 'nodeprime.io/uninitialized:NoSchedule']
  - name: retiredTaints
    expression: >-
      ['trial=true:NoSchedule']
  - name: retiredSlots
    expression: >-
      []
  - name: labels
    expression: >-
      ['node-role.kubernetes.io/gpu=']
  - name: anyValueKeys
    expression: >-
      []
  - name: labelKeys
    expression: >-
      ['node-role.kubernetes.io/gpu']
  - name: listedTaints
    expression: >-
      variables.newTaints.filter(t,
      t.key + '=' + t.?value.orValue('') + ':' + t.effect in variables.taints || t.key + ':' + t.effect in variables.anyValueSlots)
  - name: listedLabels
    expression: >-
      variables.newLabels.filter(k,
      k + '=' + variables.newLabels[k] in variables.labels || k in variables.anyValueKeys)
  - name: claimable
    expression: >-
      variables.listedTaints.map(t, 'taint:' + t.key + '=' + t.?value.orValue('') + ':' + t.effect) + variables.listedLabels.map(k, 'label:' + k)
  - name: listedSlots
    expression: variables.listedTaints.map(t, t.key + ':' + t.effect)
  validations:
  - reason: Forbidden
    message: "the published class does not list the taint to be added"
    expression: >-
      variables.addedTaints.all(t, t in variables.listedTaints
      || (t.key + '=' + t.?value.orValue('') + ':' + t.effect in variables.startupTaints + ['nodeprime.io/unhealthy=:NoSchedule']
      && !(t.key + ':' + t.effect in variables.permanentSlots)))
  - reason: Forbidden
    message: "a permanent taint of the published class cannot be removed"
    expression: >-
      variables.removedTaints.all(t, !(t.key + ':' + t.effect in variables.permanentSlots)
      || t.key + ':' + t.effect in variables.listedSlots)
  - reason: Forbidden
    message: "the taint to be removed is not nodeprime's, nor a startup or retired taint of the published class"
    expression: >-
      variables.removedTaints.all(t, t.key + ':' + t.effect in variables.listedSlots + variables.permanentSlots + variables.startupSlots
      || t.key + '=' + t.?value.orValue('') + ':' + t.effect in variables.retiredTaints + ['nodeprime.io/unhealthy=:NoSchedule']
      || t.key + ':' + t.effect in variables.retiredSlots
      || 'taint:' + t.key + '=' + t.?value.orValue('') + ':' + t.effect in variables.oldOwned)
  - reason: Forbidden
    message: "the published class does not list the label to be set"
    expression: >-
      variables.setLabels.all(k, k in variables.listedLabels)
  - reason: Forbidden
    message: "the label to be removed is not nodeprime's, or the published class still lists it"
    expression: >-
      variables.removedLabels.all(k, 'label:' + k in variables.oldOwned && !(k in variables.labelKeys))
  - reason: Forbidden
    message: "the record may gain only what the published class lists, and must lose what is removed"
    expression: >-
      variables.claimed.all(x, x in variables.claimable)
      && variables.removedTaints.all(t, !('taint:' + t.key + '=' + t.?value.orValue('') + ':' + t.effect in variables.newOwned))
      && variables.removedLabels.all(k, !('label:' + k in variables.newOwned))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodeprime-class-live
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
spec:
  policyName: nodeprime-class-live
  validationActions: [Deny]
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
apiVersion: v1
kind: ConfigMap
metadata:
  name: "live"
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  namespace: nodeprime
data:
  class.yaml: |
    format: 1
    labels:
      node-role.kubernetes.io/gpu: ""
      team: ml
    annotations:
      owner: ML platform
      pager: "1.10"
    taints:
      - gpu=present:NoSchedule
    retiredTaints:
      - trial=true:NoSchedule
    perInstance:
      labels:
        - host
      annotations: []
      taints:
        - host:PreferNoSchedule
    # with extras.yaml ef641e22b5
  gates.yaml: |
    format: 1
    gates:
      - condition:
          type: Ready
          status: "True"
        timeout: "1h"
        onTimeout: Release
      - daemonSet: kube-system/cni
        timeout: "1h"
        onTimeout: Release
      - resource:
          name: example.com/gpu
          atLeast: 2
        timeout: "1h"
        onTimeout: Release
      - csiDriver: disk.example.com
        timeout: "1h"
        onTimeout: Release
      - condition:
          type: NetworkUnavailable
          status: "False"
        timeout: "1h"
        onTimeout: Release
      - taintGone: example.com/wait
        afterRelease: Report
        failFor: "30s"
        timeout: "1h"
        onTimeout: Release
  extras.yaml: |
    format: 1
    initialLabels:
      first: "true"
    initialAnnotations:
      once: "true"
    gates:
      - label: example.com/driver=ready
        timeout: "1h"
        onTimeout: Release
    maxUnhealthy: 2
  machine.yaml: |
    format: 1
    sync: Always
    startupTaints:
      - example.com/booting=:NoSchedule
    checksums:
      startup.gates: "586683"
      startup.onTimeout: b2a453
      startup.taint: eafc6b
      startup.timeout: c6deaa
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
  name: nodeprime-class-live
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
rules:
- {apiGroups: [nodeprime.io], resources: [machineclasses], resourceNames: ["live"], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeprime-class-live
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "nodeprime-class-live"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: "nodeprime:delegate"}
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
  name: nodeprime-class-live
  namespace: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
rules:
- {apiGroups: [nodeprime.io], resources: [brakes], resourceNames: ["live"], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodeprime-class-live
  namespace: nodeprime-brake
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "nodeprime-class-live"}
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
