<#-- A value as one line of JSON, which YAML reads too. -->
<#function json value>
  <#if value?is_string><#return '"' + value?json_string + '"'></#if>
  <#if value?is_number><#return value?c></#if>
  <#if value?is_sequence><#return "[" + value?map(item -> json(item))?join(", ") + "]"></#if>
  <#return "{" + value?keys?map(key -> json(key) + ": " + json(value[key]))?join(", ") + "}">
</#function>
