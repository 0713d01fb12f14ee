<#import "policy.ftl" as p>
---
# Gives a Node of the class ${name} its fixed annotations and its taints as it is created.
apiVersion: admissionregistration.k8s.io/${version}
kind: MutatingAdmissionPolicy
<@p.metadata "nodeprime-class-${name}"/>
spec:
  # The agent does the same work, so a failure here need not stop a registration.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [nodes]}
    objectSelector:
      matchLabels: {${classLabel}: "${name}"}
  mutations:
<#-- An expression may be neither long nor deep, so each takes a batch, as one list. -->
<#list annotationBatches as batch>
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}].filter(x, !has(object.metadata.annotations))
<#list batch as annotation>
        ${annotation?is_first?then("+ [", "")}JSONPatch{op: 'add', path: ${annotation.path}, value: ${annotation.value}}${annotation?is_last?then("]", ",")}
</#list>
</#list>
<#list taints?chunk(50) as batch>
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        [JSONPatch{op: 'add', path: '/spec/taints', value: []}].filter(x, !has(object.spec.taints))
<#list batch as taint>
        ${taint?is_first?then("+ [", "")}{'key': ${taint.key}, 'value': ${taint.value}, 'effect': ${taint.effect}}${taint?is_last?then("]", ",")}
</#list>
        .filter(n, !object.spec.?taints.orValue([]).exists(t, t.key == n.key && t.effect == n.effect))
        .map(n, JSONPatch{op: 'add', path: '/spec/taints/-', value: n})
</#list>
---
apiVersion: admissionregistration.k8s.io/${version}
kind: MutatingAdmissionPolicyBinding
<@p.metadata "nodeprime-class-${name}"/>
spec:
  policyName: nodeprime-class-${name}
