<#import "rbac.ftl" as rbac>
<#-- The brake's policy asks for this right, so that nodes cannot make places for classes of their own invention. -->
<#list names as name>
<@rbac.grant name="nodeprime-class-${name}" namespace=brake kind="Group" subject="system:nodes"
  rule='{apiGroups: [nodeprime.io], resources: [brakes], resourceNames: ["${name}"], verbs: [use]}'/>
</#list>
<@rbac.grant name=brake namespace=brake kind="Group" subject="system:nodes"
  rule='{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, update, delete]}'/>
