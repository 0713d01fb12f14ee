<#import "gitops.ftl" as gitops>
<#import "pod.ftl" as pod>
<#-- In a later wave than the roles, so that it taints no Node which its pod may not release. -->
<#macro metadata>
metadata:
  name: nodeprime-pod-${name}
  labels: {app.kubernetes.io/managed-by: nodeprime}
<@gitops.annotations name="nodeprime-pod-${name}" wave=0/>
</#macro>
---
# Gives a Node that the class ${name} selects its class and its taints as it is created.
apiVersion: admissionregistration.k8s.io/${version}
kind: MutatingAdmissionPolicy
<@metadata/>
spec:
  # A Node must register whatever happens here. Its agent's pod then adopts it.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [nodes]}
  matchConditions:
  - name: selected
    expression: >-
      ${pod.selected("object.metadata.?labels")}
  - name: of-no-other-class
    expression: object.metadata.?labels[?'${classLabel}'].orValue('${name}') == '${name}'
  mutations:
<#-- One mutation, so that a Node never gets its class without its startup taint. -->
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}].filter(x, !has(object.metadata.annotations))
        + [JSONPatch{op: 'add', path: '/spec/taints', value: []}].filter(x, !has(object.spec.taints))
        + [JSONPatch{op: 'add', path: '/metadata/labels/${classLabel?replace("/", "~1")}', value: '${name}'},
        JSONPatch{op: 'add', path: '/metadata/annotations/${admitted?replace("/", "~1")}', value: ${admittedText}}]
<#if taints?has_content>
<#list taints as taint>
        ${taint?is_first?then("+ [", "")}{'key': ${taint.key}, 'value': ${taint.value}, 'effect': ${taint.effect}}${taint?is_last?then("]", ",")}
</#list>
        .filter(n, !object.spec.?taints.orValue([]).exists(t, t.key == n.key && t.effect == n.effect))
        .map(n, JSONPatch{op: 'add', path: '/spec/taints/-', value: n})
</#if>
---
apiVersion: admissionregistration.k8s.io/${version}
kind: MutatingAdmissionPolicyBinding
<@metadata/>
spec:
  policyName: nodeprime-pod-${name}
