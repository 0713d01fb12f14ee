package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.systemd.ServiceUnit.Command;
import io.nodeprime.agent.render.systemd.Words;
import java.util.ArrayList;
import java.util.List;

/** Sees through {@code sh -c}, with which some units start their kubelet. */
final class ShellCommands {
  private ShellCommands() {}

  /**
   * The command that the shell runs, if its script is a single one. A longer script could set our
   * variable anew, so only the arguments that it passes on as {@code "$@"} count.
   */
  static Command unwrap(Command start) {
    List<String> words = new ArrayList<>(start.arguments());
    words.add(0, start.program());
    int script = 2;
    while (script < words.size()
        && !(isShell(words.get(script - 2)) && words.get(script - 1).matches("-[a-z]*c"))) {
      script++;
    }
    if (script >= words.size()) {
      return start;
    }
    String text = words.get(script).replace("$$", "$").strip();
    // The first word after the script is the shell's $0.
    List<String> passed = words.subList(Math.min(script + 2, words.size()), words.size());
    List<String> inner = new ArrayList<>();
    // In double quotes a variable is one argument, as ${NAME} is for systemd.
    for (String word :
        Words.split(text.replaceAll("\"\\$(\\w+)\"", "\\${$1}"), Words.Syntax.VARIABLE)) {
      if (word.equals("$@")) {
        inner.addAll(passed);
      } else if (!inner.isEmpty() || !word.equals("exec")) {
        inner.add(word);
      }
    }
    if (inner.isEmpty() || text.matches("(?s).*[;&|`(\\n].*")) {
      return new Command(
          start.prefix(),
          words.get(script - 2),
          text.contains("$@") ? List.copyOf(passed) : List.of(),
          start.location());
    }
    return new Command(
        start.prefix(),
        inner.get(0),
        List.copyOf(inner.subList(1, inner.size())),
        start.location());
  }

  static boolean isShell(String program) {
    return program.endsWith("sh") && program.matches("(.*/)?(ba|da|a|z)?sh");
  }
}
