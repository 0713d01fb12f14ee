<#-- CEL: the request's token is bound to a pod, and that pod runs on the Node of this name. -->
<#function runsOn node>
<#return "request.userInfo.?extra[?'authentication.kubernetes.io/pod-uid'].hasValue()"
  + " && request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([]) == [${node}]">
</#function>

<#-- CEL: this part of the Node is as it was, but for these fields. -->
<#function same part fields>
<#return "dyn(object.${part}).all(k, k in ${fields} || (k in dyn(oldObject.${part}) && dyn(object.${part})[k] == dyn(oldObject.${part})[k]))"
  + " && dyn(oldObject.${part}).all(k, k in ${fields} || k in dyn(object.${part}))">
</#function>

<#-- CEL: the labels in this expression have all the labels of one of the class's selectors. -->
<#function selected labels>
<#return "${selectors}.exists(s, s.all(l, ${labels}[?l[0]] == optional.of(l[1])))">
</#function>
