package io.nodeprime.agent.render.kubelet;

import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.model.KubeletFlags;
import io.nodeprime.problem.Location;
import io.nodeprime.source.spec.KubeletReleases;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One flag of a kubelet's command line. Its value may be a secret.
 *
 * @param name without dashes, and with {@code _} read as {@code -}; empty for a word that is no
 *     flag
 * @param value empty for a switch, or where the value is missing
 * @param words the one or two arguments, as they were given
 */
public record Flag(String name, Optional<String> value, List<String> words, Location location) {

  /** Reads arguments as the kubelet does, except that no flag is taken for another's value. */
  public static List<Flag> parse(List<Word> arguments) {
    List<Flag> flags = new ArrayList<>();
    int i = 0;
    while (i < arguments.size()) {
      Word word = arguments.get(i++);
      Flag flag = of(word);
      if (flag.lacksValue() && i < arguments.size() && !arguments.get(i).text().startsWith("--")) {
        Word value = arguments.get(i++);
        List<String> both = List.of(word.text(), value.text());
        flag = new Flag(flag.name, Optional.of(value.text()), both, value.location());
      }
      flags.add(flag);
    }
    return flags;
  }

  /** The last flag of this name that has a value, which is the one that the kubelet keeps. */
  public static Optional<Flag> last(List<Flag> flags, String name) {
    for (int i = flags.size() - 1; i >= 0; i--) {
      if (flags.get(i).name.equals(name) && flags.get(i).value.isPresent()) {
        return Optional.of(flags.get(i));
      }
    }
    return Optional.empty();
  }

  /** The value of {@link #last}; the empty text stands for none, as it does for the kubelet. */
  public static String valueOf(List<Flag> flags, String name) {
    Optional<Flag> last = last(flags, name);
    return last.isPresent() ? last.get().text() : "";
  }

  /** The labels of every {@code --node-labels}, where a later value wins. */
  static Map<String, String> labels(List<Flag> flags) {
    Map<String, String> labels = new HashMap<>();
    for (Flag flag : flags) {
      if (flag.name.equals(KubeletFlags.LABELS)) {
        labels.putAll(KubeletFlags.labels(flag.text()));
      }
    }
    return labels;
  }

  /** Whether the kubelet would take the next argument, whatever it is, as this flag's value. */
  public boolean lacksValue() {
    return !name.isEmpty() && value.isEmpty() && KubeletReleases.takesValue(name);
  }

  public String text() {
    return value.orElse("");
  }

  /** The flag's name as users write it. The value stays out of messages. */
  @Override
  public String toString() {
    return "--" + name;
  }

  private static Flag of(Word word) {
    String text = word.text();
    String name = "";
    Optional<String> value = Optional.empty();
    if (text.startsWith("--")) {
      int equals = text.indexOf('=');
      name = text.substring(2, equals < 0 ? text.length() : equals).replace('_', '-');
      value = equals < 0 ? value : Optional.of(text.substring(equals + 1));
    } else if (text.startsWith("-") && text.length() > 1) {
      name = text.substring(1, 2);
      value =
          text.length() == 2 ? value : Optional.of(text.substring(text.charAt(2) == '=' ? 3 : 2));
    }
    return new Flag(name, value, List.of(text), word.location());
  }
}
