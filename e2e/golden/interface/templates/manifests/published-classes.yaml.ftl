<#import "policy.ftl" as p>
<#import "rbac.ftl" as rbac>
---
apiVersion: v1
kind: Namespace
<@p.metadata namespace/>
<#list classes as class>
---
apiVersion: v1
kind: ConfigMap
<@p.metadata '"${class.name}"'/>
  namespace: ${namespace}
data:
  ${key}: |
<#list class.lines as line>
<#if line?has_content>    ${line}</#if>
</#list>
<#list class.more as other, lines>
  ${other}: |
<#list lines as line>
<#if line?has_content>    ${line}</#if>
</#list>
</#list>
</#list>
<#if forNodes>
<@rbac.grant name="nodeprime-read-classes" namespace=namespace kind="Group" subject="system:nodes"
  rule='{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}'/>
</#if>
