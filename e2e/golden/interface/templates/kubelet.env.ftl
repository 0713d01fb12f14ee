<#--
  /run/nodeprime/kubelet.env, a systemd EnvironmentFile.
  render writes this text by itself. To change it, edit a copy in /etc/nodeprime/templates.
    className  the machine class
    variable   the variable in the kubelet's ExecStart
    arguments  the host's and the class's other arguments, each quoted to stand between the double quotes
    labels     key to value, sorted
    taints     each as key=value:Effect, sorted; empty when the drop-in carries them
-->
# Written by nodeprime render for the class ${className}, at every start of the kubelet.
${variable}="<#list arguments as argument>${argument} </#list>--node-labels=<#list labels as key, value>${key}=${value}<#sep>,</#list><#list taints> --register-with-taints=<#items as taint>${taint}<#sep>,</#items></#list>"
