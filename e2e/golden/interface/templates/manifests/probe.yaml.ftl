<#import "policy.ftl" as p>
---
# Exists for a moment, so that publish can see when the API server has taken up new policies.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
<@p.metadata name/>
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [${name}]}
  validations:
  - expression: "false"
<@p.binding name/>
