<#import "policy.ftl" as p>
<#import "pod.ftl" as pod>
<#assign byPod = "request.userInfo.username == '${podUser}'">
<#macro policy name operation resources who=byPod>
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
<@p.metadata name/>
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [${operation}], resources: [${resources}]}
  matchConditions:
  - name: by-whom
    expression: >-
      ${who}
  validations:
<#nested>
<@p.binding name/>
</#macro>
<#macro ofPod message>
<@p.rule message>
      request.userInfo.username != '${podUser}' || (
<#nested>
      )
</@p.rule>
</#macro>
---
# An agent's pod may change only the Node that it runs on, and only if that has a class that allows it.
# Whoever has a node's credential has its pod's token too, so that may not widen what the token can do.
<@policy account "CREATE, UPDATE" "nodes, nodes/status" "${byPod} || 'system:nodes' in request.userInfo.groups">
<@ofPod "the token is not that of a pod on this Node">
      ${pod.runsOn("object.metadata.name")}
</@ofPod>
<@ofPod "an agent's pod may change only taints, labels, annotations and conditions">
      ${pod.same("spec", "['taints']")}
      && ${pod.same("metadata", "['labels', 'annotations', 'managedFields']")}
      && ${pod.same("status", "['conditions']")}
</@ofPod>
<@p.rule "a Node's class is fixed at registration">
      oldObject == null || object.metadata.?labels[?'${classLabel}'] == oldObject.metadata.?labels[?'${classLabel}']
      || (${byPod} && !oldObject.metadata.?labels[?'${classLabel}'].hasValue())
</@p.rule>
<@p.rule "a node may not write ${owned}">
      ${byPod} || (oldObject == null ? !object.metadata.?annotations[?'${owned}'].hasValue()
      : object.metadata.?annotations[?'${owned}'] == oldObject.metadata.?annotations[?'${owned}'])
</@p.rule>
  # A class's own policy matches only its Nodes, so this rule covers those that none matches.
<@ofPod "this Node's class is not published for an agent's pod">
      object.metadata.?labels[?'${classLabel}'].orValue('') != ''
      && authorizer.group('nodeprime.io').resource('machineclasses')
      .name(object.metadata.labels['${classLabel}']).check('use').allowed()
</@ofPod>
</@policy>
---
# It may record Events only for that Node.
<@policy "${account}-events" "CREATE" "events">
<@p.rule "the Event is not of the Node that the token's pod runs on">
      object.involvedObject.?kind.orValue('') == 'Node'
      && ${pod.runsOn("object.involvedObject.?name.orValue('')")}
      && object.?source.?component.orValue('') == 'nodeprime'
</@p.rule>
</@policy>
