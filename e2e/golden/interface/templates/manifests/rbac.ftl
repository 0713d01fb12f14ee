<#import "gitops.ftl" as gitops>
<#-- A role with one rule, and its binding to one subject. With a namespace they are local to it. -->
<#macro grant name rule kind subject namespace="">
<#local role = namespace?has_content?then("Role", "ClusterRole")>
<#list [role, role + "Binding"] as object>
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ${object}
metadata:
  name: ${name}
<#if namespace?has_content>
  namespace: ${namespace}
</#if>
  labels: {app.kubernetes.io/managed-by: nodeprime}
<@gitops.annotations name=name wave=-1/>
<#if object == role>
rules:
- ${rule}
<#else>
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ${role}, name: "${name}"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: ${kind}, name: "${subject}"}
</#if>
</#list>
</#macro>
