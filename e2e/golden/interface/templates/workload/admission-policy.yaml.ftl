<#-- Every key, value and name here has passed Kubernetes' rules for it, so none contains a quote or needs escaping. -->
<#import "values.ftl" as values>
<#-- A workload that already selects by one of these labels has chosen its pool, and keeps it. -->
<#assign poolLabels = (selectedLabel == classLabel)?then([classLabel], [classLabel, selectedLabel])>
<#macro add path value unless>
        (${unless}
          ? [] : [JSONPatch{op: 'add', path: variables.path + '${path}', value: ${value}}]) +
</#macro>
# Adds what a pod needs on the class ${className} to each workload whose own labels match.
apiVersion: admissionregistration.k8s.io/${version}
kind: MutatingAdmissionPolicy
metadata:
  name: ${values.json(name)}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector:
      matchExpressions:
<#list selector as requirement>
      - ${values.json(requirement)}
</#list>
<#if namespaces?has_content>
    namespaceSelector:
      matchExpressions:
      - {"key": "kubernetes.io/metadata.name", "operator": "In", "values": ${values.json(namespaces)}}
</#if>
    resourceRules:
<#list kinds as kind>
    - apiGroups: ["${kind.group}"]
      apiVersions: [v1]
      resources: [${kind.resource}]
      operations: [${kind.operations?join(", ")}]
</#list>
  variables:
  - name: pod
    expression: |-
<#list kinds as kind>
      <#if kind?has_next>request.kind.kind == '${kind.name}' ? </#if>object.${kind.path?join(".")}<#if kind?has_next> :</#if>
</#list>
  - name: path
    expression: |-
<#list kinds as kind>
      <#if kind?has_next>request.kind.kind == '${kind.name}' ? </#if>'/${kind.path?join("/")}'<#if kind?has_next> :</#if>
</#list>
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
<#assign patches>
<#if tolerations?has_content>
  <@add "/tolerations" "[]" "has(variables.pod.tolerations)"/>
</#if>
<#list tolerations as toleration>
  <#assign t = toleration.fields>
  <#assign sameValue = (t.operator == "Equal")?then(" || t.?value.orValue('') == '${t.value!}'", "")>
  <@add "/tolerations/-" toleration.cel
    "variables.pod.?tolerations.orValue([]).exists(t, t.?key.orValue('') == '${t.key}' &&\n            t.?effect.orValue('') in ['', '${t.effect}'] && (t.?operator.orValue('') == 'Exists'${sameValue}))"/>
</#list>
<#if nodeSelector>
  <@add "/nodeSelector" "{}" "has(variables.pod.nodeSelector)"/>
  <@add "/nodeSelector/${selectedLabel?replace('/', '~1')}" "'${selectedValue}'"
    poolLabels?map(key -> "'${key}' in variables.pod.?nodeSelector.orValue({})")?join(" || ")/>
</#if>
<#list preferences as preference>
  <#assign field = "preferredDuringSchedulingIgnoredDuringExecution">
  <@add "/affinity" "{}" "has(variables.pod.affinity)"/>
  <@add "/affinity/nodeAffinity" "{}" "variables.pod.?affinity.?nodeAffinity.hasValue()"/>
  <@add "/affinity/nodeAffinity/${field}" "[]" "variables.pod.?affinity.?nodeAffinity.?${field}.hasValue()"/>
  <@add "/affinity/nodeAffinity/${field}/-" preference.cel
    "variables.pod.?affinity.?nodeAffinity.?${field}.orValue([]).exists(p,\n            p.?preference.?matchExpressions.orValue([]).exists(e, " + poolLabels?map(key -> "e.?key.orValue('') == '${key}'")?join(" || ") + "))"/>
</#list>
</#assign>
${patches?remove_ending(" +\n")}
---
apiVersion: admissionregistration.k8s.io/${version}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: ${values.json(name)}
spec:
  policyName: ${values.json(name)}
