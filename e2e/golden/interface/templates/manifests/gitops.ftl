<#--
  Tells Argo CD to apply the policies in an earlier wave than the roles. Tells it and Flux never to
  prune what all pools share, since one pool's removal would then strand the new nodes of the others.
-->
<#macro annotations name wave>
  annotations:
    argocd.argoproj.io/sync-wave: "${wave}"
<#if !name?matches(r'(nodeprime-(class|pod)-|").*')>
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
</#if>
</#macro>
