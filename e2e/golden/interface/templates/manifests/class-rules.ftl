<#import "policy.ftl" as p>
<#-- What a class allows of taints, labels and the record, for either kind of agent. The body adds variables. -->
<#macro rules alsoClaimable="">
<#list lists as variable, literal>
  - name: ${variable}
    expression: >-
      ${literal}
</#list>
<#nested>
  - name: listedTaints
    expression: >-
      variables.newTaints.filter(t,
      ${p.text} in variables.taints || ${p.slot} in variables.anyValueSlots)
  - name: listedLabels
    expression: >-
      variables.newLabels.filter(k,
      k + '=' + variables.newLabels[k] in variables.labels || k in variables.anyValueKeys)
  - name: claimable
    expression: >-
      variables.listedTaints.map(t, 'taint:' + ${p.text}) + variables.listedLabels.map(k, 'label:' + k)${alsoClaimable}
  - name: listedSlots
    expression: variables.listedTaints.map(t, ${p.slot})
  validations:
<#-- Every class allows the unhealthy taint: a machine's own files may have gates that are not published. -->
<@p.rule "the published class does not list the taint to be added">
      variables.addedTaints.all(t, t in variables.listedTaints
      || (${p.text} in variables.startupTaints + ['${unhealthy}']
      && !(${p.slot} in variables.permanentSlots)))
</@p.rule>
<@p.rule "a permanent taint of the published class cannot be removed">
      variables.removedTaints.all(t, !(${p.slot} in variables.permanentSlots)
      || ${p.slot} in variables.listedSlots)
</@p.rule>
<@p.rule "the taint to be removed is not nodeprime's, nor a startup or retired taint of the published class">
      variables.removedTaints.all(t, ${p.slot} in variables.listedSlots + variables.permanentSlots + variables.startupSlots
      || ${p.text} in variables.retiredTaints + ['${unhealthy}']
      || ${p.slot} in variables.retiredSlots
      || 'taint:' + ${p.text} in variables.oldOwned)
</@p.rule>
<@p.rule "the published class does not list the label to be set">
      variables.setLabels.all(k, k in variables.listedLabels)
</@p.rule>
<@p.rule "the label to be removed is not nodeprime's, or the published class still lists it">
      variables.removedLabels.all(k, 'label:' + k in variables.oldOwned && !(k in variables.labelKeys))
</@p.rule>
<@p.rule "the record may gain only what the published class lists, and must lose what is removed">
      variables.claimed.all(x, x in variables.claimable)
      && variables.removedTaints.all(t, !('taint:' + ${p.text} in variables.newOwned))
      && variables.removedLabels.all(k, !('label:' + k in variables.newOwned))
</@p.rule>
</#macro>
