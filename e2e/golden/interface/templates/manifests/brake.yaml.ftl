<#import "policy.ftl" as p>
<#import "pod.ftl" as pod>
<#-- CEL: the field set in this variable has few keys, short ones, and at most so many levels. -->
<#function small set levels>
<#if levels == 0><#return "size(${set}) == 0"></#if>
<#return "size(${set}) <= 4 && ${set}.all(k${levels}, size(k${levels}) <= 80 && ${small(set + '[k' + levels + ']', levels - 1)})">
</#function>
---
apiVersion: v1
kind: Namespace
<@p.metadata brake/>
---
# The places that maxUnhealthy counts. A node that abuses them can only keep others from a place.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
<@p.metadata brake/>
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [configmaps]}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: ${brake}}
  matchConditions:
  - name: by-a-node
    expression: "'system:nodes' in request.userInfo.groups || request.userInfo.username == '${podUser}'"
  variables:
  - name: place
    expression: "dyn(request.operation == 'DELETE' ? oldObject : object)"
  - name: meta
    expression: variables.place.metadata
  - name: data
    expression: variables.place.?data.orValue({})
  - name: pool
    expression: variables.meta.?labels[?'${classLabel}'].orValue('')
  - name: forTaint
    expression: variables.meta.name.matches('[.]taint-[0-9]+$')
  validations:
<@p.rule "a node may write or delete only a place in its own name">
      'system:node:' + variables.data[?'node'].orValue('') == request.userInfo.username
      || (request.userInfo.username == '${podUser}' && ${pod.runsOn("variables.data[?'node'].orValue('')")})
</@p.rule>
<@p.rule "a place for the taint is never changed, and one for onHeld is never deleted">
      request.operation != (variables.forTaint ? 'UPDATE' : 'DELETE')
</@p.rule>
<@p.rule "a place is named CLASS.taint-N or CLASS.held-N, with N below ${most}, and has its class as its only label">
      request.operation == 'DELETE' || (size(variables.meta.?labels.orValue({})) == 1
      && variables.meta.name.startsWith(variables.pool + '.')
      && variables.meta.name.substring(size(variables.pool)).matches('^[.](taint|held)-(0|[1-9][0-9]{0,8})$')
      && int(variables.meta.name.substring(variables.meta.name.lastIndexOf('-') + 1)) < ${most})
</@p.rule>
<@p.rule "the class of this place is not published">
      request.operation == 'DELETE' || (variables.pool != ''
      && authorizer.group('nodeprime.io').resource('brakes').namespace('${brake}').name(variables.pool).check('use').allowed())
</@p.rule>
<@p.rule "a place holds its node, its holder and for onHeld a time, and nothing else">
      request.operation == 'DELETE' || (size(variables.data) == (variables.forTaint ? 2 : 3)
      && 'holder' in variables.data && size(variables.data.holder) <= 128
      && !has(variables.place.binaryData) && !has(variables.place.immutable)
      && !has(variables.meta.annotations) && !has(variables.meta.finalizers) && !has(variables.meta.generateName)
      && size(variables.meta.?managedFields.orValue([])) <= 4
      && variables.meta.?managedFields.orValue([]).all(m, !has(m.fieldsV1)
      || ${small("m.fieldsV1", 4)}))
</@p.rule>
<@p.rule "a place for the taint is owned by its Node alone, and one for onHeld by nothing">
      request.operation == 'DELETE' || (size(variables.meta.?ownerReferences.orValue([])) == (variables.forTaint ? 1 : 0)
      && variables.meta.?ownerReferences.orValue([]).all(o, o.apiVersion == 'v1' && o.kind == 'Node'
      && o.name == variables.data.node && o.uid == variables.data.holder
      && !has(o.controller) && !has(o.blockOwnerDeletion)))
</@p.rule>
<#-- Times of this one form sort as text. -->
<@p.rule "a place's time is as in 2030-01-01T00:00:00Z, and only goes forward">
      variables.forTaint || (variables.data[?'time'].orValue('').matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$')
      && (oldObject == null || variables.data.time >= oldObject.?data[?'time'].orValue('')))
</@p.rule>
<@p.binding brake/>
