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
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}].filter(x, !has(object.metadata.annotations))
<#list annotations as annotation>
        + [JSONPatch{op: 'add', path: ${annotation.path}, value: ${annotation.value}}]
</#list>
        + [JSONPatch{op: 'add', path: '/spec/taints', value: []}].filter(x, !has(object.spec.taints))
<#list taints as taint>
        + [JSONPatch{op: 'add', path: '/spec/taints/-', value: {'key': ${taint.key}, 'value': ${taint.value}, 'effect': ${taint.effect}}}]
        .filter(x, !object.spec.?taints.orValue([]).exists(t, t.key == ${taint.key} && t.effect == ${taint.effect}))
</#list>
---
apiVersion: admissionregistration.k8s.io/${version}
kind: MutatingAdmissionPolicyBinding
<@p.metadata "nodeprime-class-${name}"/>
spec:
  policyName: nodeprime-class-${name}
