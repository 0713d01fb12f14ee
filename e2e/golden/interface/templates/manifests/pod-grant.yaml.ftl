<#import "rbac.ftl" as rbac>
<#macro grant name rules namespace="">
<@rbac.grant name=name namespace=namespace kind="User" subject=podUser rule=rules?join("\n- ")/>
</#macro>
<#list classes as class>
<#-- The policies ask for the right to "use", so that it marks the class as published. -->
<@grant name="nodeprime-pod-${class.name}" rules=
  ['{apiGroups: [nodeprime.io], resources: [machineclasses, brakes], resourceNames: ["${class.name}"], verbs: [use]}']
  + class.csi?then(['{apiGroups: [storage.k8s.io], resources: [csinodes], verbs: [get]}'], [])
  + class.dra?then(['{apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, watch]}'], [])/>
<#list class.namespaces as gated>
<@grant name="nodeprime-pod-${class.name}" namespace='"${gated}"' rules=
  ['{apiGroups: [""], resources: [pods], verbs: [list, watch]}']/>
</#list>
</#list>
<@grant name="${account}-events" namespace="default" rules=
  ['{apiGroups: [""], resources: [events], verbs: [create]}']/>
<@grant name="${account}-brake" namespace=brake rules=
  ['{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, update, delete]}']/>
<@grant name=account namespace=namespace rules=
  ['{apiGroups: [""], resources: [configmaps], verbs: [list, watch]}']/>
<@grant name=account rules=
  ['{apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}',
   '{apiGroups: [""], resources: [nodes/status], verbs: [patch]}']/>
