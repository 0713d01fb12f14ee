<#-- Every key, value and name here has passed Kubernetes' rules for it, so none contains a quote or needs escaping. -->
<#import "values.ftl" as values>
<#-- A workload that already selects by one of these labels has chosen its pool, and keeps it. -->
<#assign poolLabels = (selectedLabel == classLabel)?then([classLabel], [classLabel, selectedLabel])>
<#-- Adds the value at the path, if the JMESPath expression "unless" finds nothing. Kyverno creates missing parents. -->
<#macro rule kind title path value unless>
  - name: ${kind.name?lower_case}-${title}
    match:
      any:
      - resources:
          kinds: [${kind.apiVersion}/${kind.name}]
          operations: [${kind.operations?join(", ")}]
<#if namespaces?has_content>
          namespaces: ${values.json(namespaces)}
</#if>
          selector:
            matchExpressions:
<#list selector as requirement>
            - ${values.json(requirement)}
</#list>
    preconditions:
      all:
      - key: |-
          {{ length(${unless}) }}
        operator: Equals
        value: 0
    mutate:
      patchesJson6902: |-
        - op: add
          path: /${kind.path?join("/")}/${path}
          value: ${values.json(value)}
</#macro>
# Adds what a pod needs on the class ${className} to each workload whose own labels match.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: ${values.json(name)}
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  background: false
  rules:
<#list kinds as kind>
  <#assign pod = "request.object." + kind.path?join(".")>
  <#list tolerations as toleration>
    <#assign t = toleration.fields>
    <#assign sameValue = (t.operator == "Equal")?then(" || (value || '') == '${t.value!}'", "")>
    <@rule kind "toleration-${toleration?counter}" "tolerations/-" t
      "(${pod}.tolerations || `[]`)[?(key || '') == '${t.key}' && (effect || '${t.effect}') == '${t.effect}' && ((operator || '') == 'Exists'${sameValue})]"/>
  </#list>
  <#if nodeSelector>
    <@rule kind "node-selector" "nodeSelector/${selectedLabel?replace('/', '~1')}" selectedValue
      poolLabels?map(key -> "${pod}.nodeSelector.\"${key}\" || ")?join("") + "''"/>
  </#if>
  <#list preferences as preference>
    <#assign field = "preferredDuringSchedulingIgnoredDuringExecution">
    <@rule kind "preference" "affinity/nodeAffinity/${field}/-" preference.fields
      "(${pod}.affinity.nodeAffinity.${field}[].preference.matchExpressions[] || `[]`)[?" + poolLabels?map(key -> "key == '${key}'")?join(" || ") + "]"/>
  </#list>
</#list>
