package io.nodeprime.model;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The kubelet's flags that we write, and the text of any flag. Names have no leading dashes. */
public final class KubeletFlags {
  public static final String LABELS = "node-labels";
  public static final String TAINTS = "register-with-taints";
  public static final String CONFIG = "config";
  public static final String CONFIG_DIR = "config-dir";
  public static final String FEATURE_GATES = "feature-gates";

  private KubeletFlags() {}

  /** Reads {@code --node-labels} as the kubelet does: blanks and empty entries do not count. */
  public static Map<String, String> labels(String value) {
    Map<String, String> labels = new LinkedHashMap<>();
    for (String entry : value.split(",", -1)) {
      if (!entry.isEmpty()) {
        String[] parts = entry.split("=", 2);
        labels.put(parts[0].strip(), parts.length == 2 ? parts[1].strip() : "");
      }
    }
    return labels;
  }

  /** What is wrong with a flag that takes a value and has none. */
  public static String missingValue(String name) {
    return "it has no value, so the kubelet would take the next flag as one; write --"
        + name
        + "=value, or =true if it is a switch";
  }

  /** What in an argument could make systemd drop the whole variable, and the taints with it. */
  public static Optional<String> textProblem(String text) {
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      int c = text.codePointAt(i);
      if (Character.isISOControl(c) || (c & 0xfffe) == 0xfffe || (c >= 0xfdd0 && c <= 0xfdef)) {
        return Optional.of(
            String.format("systemd may refuse the character U+%04X in an argument; remove it", c));
      }
    }
    return Optional.empty();
  }
}
