<#import "policy.ftl" as p>
<#import "class-rules.ftl" as class>
---
# What the delegate may do for Nodes of the class ${name}.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
<@p.metadata "nodeprime-class-${name}"/>
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
    objectSelector:
      matchLabels: {${classLabel}: "${name}"}
<@p.changes/>
<@class.rules/>
<@p.binding "nodeprime-class-${name}"/>
