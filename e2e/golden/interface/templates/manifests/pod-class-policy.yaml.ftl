<#import "policy.ftl" as p>
<#import "pod.ftl" as pod>
<#import "class-rules.ftl" as class>
---
# What an agent's pod may do to a Node of the class ${name}.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
<@p.metadata "nodeprime-pod-${name}"/>
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status]}
    objectSelector:
      matchLabels: {${classLabel}: "${name}"}
<@p.changes/>
<@class.rules alsoClaimable=" + variables.listedNotes.map(k, 'annotation:' + k)">
  - name: oldConditions
    expression: oldObject.status.?conditions.orValue([])
  - name: newConditions
    expression: object.status.?conditions.orValue([])
  - name: listedNotes
    expression: >-
      variables.noteKeys.filter(k, k in variables.newNotes
      && (k in variables.anyValueNotes || k + '=' + variables.newNotes[k] in variables.notes))
</@class.rules>
<@p.rule "the class's nodeSelector does not select this Node">
      '${classLabel}' in variables.oldLabels || ${pod.selected("variables.oldLabels")}
</@p.rule>
<@p.rule "a taint's time cannot be set">
      variables.addedTaints.all(t, !has(t.timeAdded))
</@p.rule>
<@p.rule "the published class does not list the annotation to be set">
      variables.newNotes.all(k, k in variables.ownNotes || variables.oldNotes[?k] == variables.newNotes[?k]
      || k in variables.listedNotes)
</@p.rule>
<@p.rule "the annotation to be removed is not nodeprime's, or the published class still lists it">
      variables.oldNotes.all(k, k in variables.newNotes || k in variables.ownNotes
      || ('annotation:' + k in variables.oldOwned && !('annotation:' + k in variables.newOwned)
      && !(k in variables.permanentNotes)))
</@p.rule>
<#-- The condition of an onHeld that the class has dropped is known by its reason. -->
<@p.rule "the condition is not nodeprime's">
      (variables.newConditions.filter(c, !(c in variables.oldConditions))
      + variables.oldConditions.filter(c, !(c in variables.newConditions)))
      .all(c, c.type in variables.conditions
      || variables.oldConditions.exists(o, o.type == c.type && o.?reason.orValue('') == '${onHeldReason}'))
</@p.rule>
<@p.binding "nodeprime-pod-${name}"/>
