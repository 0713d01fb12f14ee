<#-- Pieces that the policies share. -->
<#import "gitops.ftl" as gitops>
<#-- A name in quotes is that of a class's ConfigMap. -->
<#macro metadata name>
metadata:
  name: ${name}
  labels: {app.kubernetes.io/managed-by: nodeprime}
<@gitops.annotations name=name wave=name?starts_with('"')?then(-1, -2)/>
</#macro>

<#macro binding name>
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
<@metadata name/>
spec:
  policyName: ${name}
  validationActions: [Deny]
</#macro>

<#--
  Limits a policy to the delegate's patches, and defines CEL variables for what a patch changes.
  "Notes" are the Node's annotations. "Owned" is the record of what the delegate may remove, and
  "claimed" is what this patch adds to that record.
-->
<#macro changes>
  matchConditions:
  - name: by-the-delegate
    expression: request.userInfo.username == '${delegate}'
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
    expression: "'${owned}' in variables.oldNotes ? variables.oldNotes['${owned}'].split(' ') : []"
  - name: newOwned
    expression: "'${owned}' in variables.newNotes ? variables.newNotes['${owned}'].split(' ') : []"
  - name: claimed
    expression: variables.newOwned.filter(x, !(x in variables.oldOwned))
</#macro>

<#-- CEL for taint t: text is key=value:Effect, and slot is key:Effect, which identifies a taint on a Node. -->
<#assign text = "t.key + '=' + t.?value.orValue('') + ':' + t.effect">
<#assign slot = "t.key + ':' + t.effect">

<#-- One validation. Forbidden makes a refusal a 403, not the 422 of a malformed patch. -->
<#macro rule message>
  - reason: Forbidden
    message: "${message}"
    expression: >-
<#nested>
</#macro>
