package io.nodeprime.agent.render.settings;

import io.nodeprime.host.Redaction;
import io.nodeprime.host.Subprocess.ProcessResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Why a kubelet refused the settings of a {@link KubeletTrial}.
 *
 * @param words its own, less those about the impossible port. They may quote a secret
 */
record Complaint(String words) {
  private static final String PORT =
      "invalid configuration: port (--port) -1 must be between 1 and 65535, inclusive";

  /** The reason in the kubelet's text log, in its JSON log, or in a panic. */
  private static final String REASON =
      "(?m)command failed\"(?: err=|,\"err\":)\"(.*)\"}?$|^panic: (.*)$";

  /**
   * Empty if the port was the only fault.
   *
   * @throws IOException if the program did not end as a kubelet does
   */
  static Optional<Complaint> in(ProcessResult result) throws IOException {
    String log = result.err();
    // Several faults stand between brackets.
    if (log.contains("error: " + PORT)) {
      return Optional.empty();
    }
    Matcher reason = Pattern.compile(REASON).matcher(log);
    if (!reason.find()) {
      throw new IOException("it ended with status " + result.status() + " and gave no reason");
    }
    String words = reason.group(1) == null ? reason.group(2) : reason.group(1);
    return Optional.of(
        new Complaint(
            words
                .replace(PORT + ", ", "")
                .replace(", " + PORT, "")
                .replace("\\\"", "\"")
                .replaceFirst(
                    "^failed to validate kubelet configuration, error: \\[?(.*?)]?, path: &TypeMeta.*",
                    "$1")));
  }

  /** Whether it has this name of a flag, a field or a feature gate as a whole word. */
  boolean names(String name) {
    return Pattern.compile("(?i)(?<![\\w-])" + Pattern.quote(name) + "(?![\\w-])")
        .matcher(words)
        .find();
  }

  /** As {@link #names}, for a field's path. The kubelet names a feature gate without its map. */
  boolean namesField(String path) {
    String gates = EffectiveSettings.GATES + ".";
    return names(path.startsWith(gates) ? path.substring(gates.length()) : path);
  }

  /** For a log. The kubelet puts values in quotes, and so they are left out. */
  String shown() {
    String masked =
        words
            .replaceFirst(
                "invalid argument \".*\" for (\"-[^\"]*\") flag.*", "invalid value for $1")
            .replaceAll("(?<=[ \\[])\"(?!-)[^\"]*\"", "\"...\"");
    List<String> faults = new ArrayList<>();
    for (String fault : masked.split("(^|, )invalid configuration: ", -1)) {
      if (!fault.isEmpty()) {
        faults.add(Redaction.of(fault));
      }
    }
    return String.join(", and ", faults);
  }
}
