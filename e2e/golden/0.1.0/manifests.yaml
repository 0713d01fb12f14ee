---
# The delegate may make exactly the change that the target Node asked for, once.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeprime-delegate
  labels: {app.kubernetes.io/managed-by: nodeprime}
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
      && variables.done.all(x, x in variables.asked) && variables.asked.all(x, x in variables.done)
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
  - reason: Forbidden
    message: "this Node's class is not published"
    expression: >-
      variables.oldLabels[?'nodeprime.io/class'].orValue('') != ''
      && authorizer.group('nodeprime.io').resource('machineclasses')
      .name(variables.oldLabels['nodeprime.io/class']).check('use').allowed()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodeprime-delegate
  labels: {app.kubernetes.io/managed-by: nodeprime}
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
spec:
  policyName: nodeprime-node
  validationActions: [Deny]
---
# What the delegate may do for Nodes of the class live.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeprime-class-live
  labels: {app.kubernetes.io/managed-by: nodeprime}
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
  validations:
  - reason: Forbidden
    message: "the published class does not list the taint to be added"
    expression: >-
      variables.addedTaints.all(t, t in variables.listedTaints
      || (t.key + '=' + t.?value.orValue('') + ':' + t.effect in variables.startupTaints && !(t.key + ':' + t.effect in variables.permanentSlots)))
  - reason: Forbidden
    message: "a permanent taint of the published class cannot be removed"
    expression: >-
      variables.removedTaints.all(t, !(t.key + ':' + t.effect in variables.permanentSlots)
      || variables.listedTaints.exists(n, n.key == t.key && n.effect == t.effect))
  - reason: Forbidden
    message: "the taint to be removed is not nodeprime's, nor a startup or retired taint of the published class"
    expression: >-
      variables.removedTaints.all(t, t.key + ':' + t.effect in variables.permanentSlots + variables.startupSlots
      || t.key + '=' + t.?value.orValue('') + ':' + t.effect in variables.retiredTaints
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
      variables.claimed.all(x, variables.listedTaints.exists(t, x == 'taint:' + t.key + '=' + t.?value.orValue('') + ':' + t.effect)
      || variables.listedLabels.exists(k, x == 'label:' + k))
      && variables.removedTaints.all(t, !('taint:' + t.key + '=' + t.?value.orValue('') + ':' + t.effect in variables.newOwned))
      && variables.removedLabels.all(k, !('label:' + k in variables.newOwned))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodeprime-class-live
  labels: {app.kubernetes.io/managed-by: nodeprime}
spec:
  policyName: nodeprime-class-live
  validationActions: [Deny]
---
apiVersion: v1
kind: Namespace
metadata:
  name: nodeprime
  labels: {app.kubernetes.io/managed-by: nodeprime}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "live"
  labels: {app.kubernetes.io/managed-by: nodeprime}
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodeprime-read-classes
  namespace: nodeprime
  labels: {app.kubernetes.io/managed-by: nodeprime}
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodeprime-read-classes
  namespace: nodeprime
  labels: {app.kubernetes.io/managed-by: nodeprime}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "nodeprime-read-classes"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeprime-class-live
  labels: {app.kubernetes.io/managed-by: nodeprime}
rules:
- {apiGroups: [nodeprime.io], resources: [machineclasses], resourceNames: ["live"], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeprime-class-live
  labels: {app.kubernetes.io/managed-by: nodeprime}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "nodeprime-class-live"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: "nodeprime:delegate"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeprime-delegate
  labels: {app.kubernetes.io/managed-by: nodeprime}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeprime-delegate
  labels: {app.kubernetes.io/managed-by: nodeprime}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "nodeprime-delegate"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: "nodeprime:delegate"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodeprime-impersonate
  labels: {app.kubernetes.io/managed-by: nodeprime}
rules:
- {apiGroups: [""], resources: [users], resourceNames: ["nodeprime:delegate"], verbs: [impersonate]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodeprime-impersonate
  labels: {app.kubernetes.io/managed-by: nodeprime}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "nodeprime-impersonate"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
