<#--
  /run/nodeprime/kubelet.conf.d/nodeprime.conf, the kubelet's last configuration drop-in.
  render writes this text by itself. To change it, edit a copy in /etc/nodeprime/templates.
    className  the machine class
    fields     the name of each KubeletConfiguration field to its YAML, "name: value", sorted
-->
# Written by nodeprime render for the class ${className}, at every start of the kubelet.
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
<#list fields as name, yaml>
${yaml}
</#list>
