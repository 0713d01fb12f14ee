<#import "rbac.ftl" as rbac>
<#list names as name>
<@rbac.grant name="nodeprime-class-${name}" kind="User" subject=delegate
  rule='{apiGroups: [nodeprime.io], resources: [machineclasses], resourceNames: ["${name}"], verbs: [use]}'/>
</#list>
<@rbac.grant name="nodeprime-delegate" kind="User" subject=delegate
  rule='{apiGroups: [""], resources: [nodes], verbs: [patch]}'/>
<@rbac.grant name="nodeprime-impersonate" kind="Group" subject="system:nodes"
  rule='{apiGroups: [""], resources: [users], resourceNames: ["${delegate}"], verbs: [impersonate]}'/>
