<#import "policy.ftl" as p>
---
# The delegate may make exactly the change that the target Node asked for, once.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
<@p.metadata policy/>
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
<@p.changes/>
  - name: asked
    expression: "'${request}' in variables.oldNotes ? variables.oldNotes['${request}'].split(' ') : []"
  - name: disowned
    expression: variables.oldOwned.filter(x, !(x in variables.newOwned))
  - name: done
    expression: >-
      variables.addedTaints.map(t, '+taint:' + ${p.text})
      + variables.removedTaints.map(t, '-taint:' + ${p.text})
      + variables.setLabels.map(k, '+label:' + k + '=' + variables.newLabels[k])
      + variables.removedLabels.map(k, '-label:' + k)
      + variables.claimed.map(x, '+own:' + x)
      + variables.disowned.map(x, '-own:' + x)
  validations:
<@p.rule "the change is not the one that this Node asked for">
      size(variables.done) > 0 && size(variables.done) == size(variables.asked)
      && variables.done.all(x, x in variables.asked)
</@p.rule>
<#-- A rule of its own, because the API server limits the cost of each. -->
<@p.rule "the change is not the one that this Node asked for">
      size(variables.done) == size(variables.asked) && variables.asked.all(x, x in variables.done)
</@p.rule>
<@p.rule "the request must be cleared as it is served">
      !('${request}' in variables.newNotes)
</@p.rule>
<@p.rule "the delegate may change only taints, labels and its own record">
      dyn(object.spec).all(k, k == 'taints'
      || (k in dyn(oldObject.spec) && dyn(object.spec)[k] == dyn(oldObject.spec)[k]))
      && dyn(oldObject.spec).all(k, k == 'taints' || k in dyn(object.spec))
      && dyn(object.metadata).all(k, k in ['labels', 'annotations', 'managedFields']
      || (k in dyn(oldObject.metadata) && dyn(object.metadata)[k] == dyn(oldObject.metadata)[k]))
      && dyn(oldObject.metadata).all(k, k in ['labels', 'annotations', 'managedFields'] || k in dyn(object.metadata))
      && variables.newNotes.all(k, k == '${owned}'
      || (k in variables.oldNotes && variables.oldNotes[k] == variables.newNotes[k]))
      && variables.oldNotes.all(k, k in ['${owned}', '${request}'] || k in variables.newNotes)
      && variables.addedTaints.all(t, !has(t.timeAdded))
      && size(variables.newOwned) + size(variables.disowned) <= size(variables.oldOwned) + size(variables.claimed)
</@p.rule>
<@p.rule "a Node's class is fixed at registration">
      !('${classLabel}' in variables.setLabels + variables.removedLabels)
</@p.rule>
  # A class's own policy matches only its Nodes, so this rule covers those that none matches.
  # A Node with no class, whose kubelet missed its flags, may only add taints to keep pods off itself.
<@p.rule "this Node's class is not published">
      variables.oldLabels[?'${classLabel}'].orValue('') != ''
      ? authorizer.group('nodeprime.io').resource('machineclasses')
      .name(variables.oldLabels['${classLabel}']).check('use').allowed()
      : variables.done.all(x, x.startsWith('+taint:'))
      && variables.addedTaints.exists(t, ${p.text} == 'nodeprime.io/uninitialized=:NoSchedule')
</@p.rule>
<@p.binding policy/>
---
# No node can change its class or write the record of what the delegate may remove.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
<@p.metadata "nodeprime-node"/>
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [nodes, nodes/status]}
  matchConditions:
  - name: by-a-node
    expression: "'system:nodes' in request.userInfo.groups"
  validations:
<@p.rule "a node may not write ${owned}">
      oldObject == null ? !object.metadata.?annotations[?'${owned}'].hasValue()
      : object.metadata.?annotations[?'${owned}'] == oldObject.metadata.?annotations[?'${owned}']
</@p.rule>
<@p.rule "a Node's class is fixed at registration">
      oldObject == null
      || object.metadata.?labels[?'${classLabel}'] == oldObject.metadata.?labels[?'${classLabel}']
</@p.rule>
<@p.binding "nodeprime-node"/>
