---
# What the delegate may do for Nodes of the class gpu.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeprime-class-gpu
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
    objectSelector:
      matchLabels: {nodeprime.io/class: "gpu"}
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
      ['nvidia.com/gpu=present:NoSchedule']
  - name: anyValueSlots
    expression: >-
      []
  - name: permanentSlots
    expression: >-
      ['nvidia.com/gpu:NoSchedule']
  - name: startupTaints
    expression: >-
      ['nodeprime.io/uninitialized=:NoSchedule']
  - name: startupSlots
    expression: >-
      ['nodeprime.io/uninitialized:NoSchedule']
  - name: retiredTaints
    expression: >-
      []
  - name: retiredSlots
    expression: >-
      []
  - name: labels
    expression: >-
      []
  - name: anyValueKeys
    expression: >-
      []
  - name: labelKeys
    expression: >-
      []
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
  name: nodeprime-class-gpu
  labels: {app.kubernetes.io/managed-by: nodeprime}
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
spec:
  policyName: nodeprime-class-gpu
  validationActions: [Deny]
