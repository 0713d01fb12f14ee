package io.nodeprime.source.pool;

import java.util.regex.Pattern;

/** The signs by which a field's name, a script or a file shows that it sets labels or taints. */
final class Hints {
  private static final String SETTING =
      "(?:node[-_]?(?:labels?|taints?)|register[-_]?with[-_]?taints)";

  private static final Pattern NAME =
      Pattern.compile(
          "(?i)[\\w-]{0,60}(?:taints?|(?:node|worker|pool|kubernetes)[-_]?labels?)\\+?");

  /**
   * A flag, a key of a configuration file or of a patch for one, an item of kubeletExtraArgs, a
   * call of kubectl, or a variable that stands for whole flags.
   */
  private static final Pattern LINE =
      Pattern.compile(
          "(?i)--(?:%1$s|taints)(?![\\w-])".formatted(SETTING)
              + "|(?:(?<![\\w/-])|(?<=\"/))%1$s(?:\\+?[\"']? ?[=:,\\]]|[./][\"\\w-])"
                  .formatted(SETTING)
              + "|name\"?: *[\"']?(?:node-labels|register-with-taints)(?![\\w-])"
              + "|kubectl\\b.{0,200} (?:label|taint) .{0,80}\\bno(?:des?)?\\b"
              + "|kubectl\\b.{0,200} patch .{0,80}\\bno(?:des?)?\\b.{0,200}(?:taints|labels)"
              + "|(?:--kubelet-extra-args[= ]|KUBELET_EXTRA_ARGS=)(?:[^\"']{0,200} )?"
              + "(?:[\"'](?:[^\"']{0,200} )?)?(?:\\$\\{?[a-z_]|\\{\\{)");

  private static final Pattern TAINT_LIST = Pattern.compile("\\btaints\"?:(?! *(?:\\[ *]|null))");

  /** Ignition keeps a file's content in such a URL. */
  private static final Pattern DATA_URL = Pattern.compile("data:[\\w/=;-]{0,60};base64,");

  private Hints() {}

  /** Whether a field or variable of this name is for a node's labels or taints. */
  static boolean inName(String name) {
    return NAME.matcher(name).matches();
  }

  static boolean inText(String text) {
    String bare = text.startsWith("data:") ? DATA_URL.matcher(text).replaceFirst("") : text;
    return UserDataPart.of(bare).stream().anyMatch(part -> inLines(part.text()));
  }

  private static boolean inLines(String text) {
    // A plain "taints:" counts only in kubeadm's block, as a class file and many others have one.
    int blockIndent = -1;
    for (String line : text.replace("\\\n", " ").lines().toList()) {
      String content = line.stripLeading();
      if (content.isEmpty() || content.startsWith("#")) {
        continue;
      }
      int indent = line.length() - content.length();
      if (content.contains("nodeRegistration")) {
        blockIndent = indent;
      } else if (indent <= blockIndent) {
        blockIndent = -1;
      }
      if ((blockIndent >= 0 && TAINT_LIST.matcher(content).find())
          || (LINE.matcher(content).find() && !namesOneMachine(content))) {
        return true;
      }
    }
    return false;
  }

  /** A single label that MCM fills with the machine's name says nothing about the pool. */
  private static boolean namesOneMachine(String line) {
    return line.contains("=<<MACHINE_NAME>>") && line.indexOf('=') == line.lastIndexOf('=');
  }
}
