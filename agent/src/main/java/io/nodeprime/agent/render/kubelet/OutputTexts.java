package io.nodeprime.agent.render.kubelet;

import io.nodeprime.template.Templates;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * The text of the two files that a user's template can replace. Without one they are written here,
 * since starting FreeMarker would hold up every start of the kubelet. The templates of these names
 * in templates/ are for users to copy, and a test keeps them equal to this.
 */
record OutputTexts(String className, Templates templates) {
  static final String ENV_TEMPLATE = "kubelet.env.ftl";
  static final String CONFIG_TEMPLATE = "kubelet-config.ftl";

  String environment(
      String variable, List<String> arguments, Map<String, String> labels, List<String> taints)
      throws IOException {
    if (templates.mayOverride(ENV_TEMPLATE)) {
      return templates.fill(
          ENV_TEMPLATE,
          Map.of(
              "className", className,
              "variable", variable,
              "arguments", arguments,
              "labels", labels,
              "taints", taints));
    }
    StringJoiner pairs = new StringJoiner(",");
    labels.forEach((key, value) -> pairs.add(key + "=" + value));
    StringJoiner words = new StringJoiner(" ");
    arguments.forEach(words::add);
    words.add("--node-labels=" + pairs);
    if (!taints.isEmpty()) {
      words.add("--register-with-taints=" + String.join(",", taints));
    }
    return heading() + variable + "=\"" + words + "\"\n";
  }

  /** {@code fields} has the YAML of each field, as {@code name: value}. */
  String config(Map<String, String> fields) throws IOException {
    if (templates.mayOverride(CONFIG_TEMPLATE)) {
      return templates.fill(CONFIG_TEMPLATE, Map.of("className", className, "fields", fields));
    }
    StringBuilder text = new StringBuilder(heading());
    text.append("apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n");
    fields.values().forEach(yaml -> text.append(yaml).append('\n'));
    return text.toString();
  }

  private String heading() {
    return "# Written by nodeprime render for the class "
        + className
        + ", at every start of the kubelet.\n";
  }
}
