package io.nodeprime.agent.render.systemd;

import io.nodeprime.agent.render.systemd.Words.Syntax;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.host.EnvironmentFile.Assignment;
import io.nodeprime.host.Root;
import io.nodeprime.problem.Location;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A service's variables, built up in systemd's order, and their expansion in a command. */
public final class Environment {
  private final Map<String, List<Word>> history = new HashMap<>();

  public void set(String name, Word value) {
    List<Word> values = history.getOrDefault(name, new ArrayList<>());
    values.add(value);
    history.put(name, values);
  }

  public void unset(String name) {
    history.remove(name);
  }

  /**
   * Sets the variables of an {@code EnvironmentFile=}, if it exists.
   *
   * @return the assignments that systemd skips
   */
  public List<Assignment> load(Root root, String machinePath) throws IOException {
    List<Assignment> skipped = new ArrayList<>();
    Path file = root.follow(machinePath);
    if (!Files.notExists(file) && !Files.isDirectory(file)) {
      String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
      for (Assignment assignment : EnvironmentFile.parse(text)) {
        if (EnvironmentFile.isVariableName(assignment.name())) {
          Location at = new Location(root.resolve(machinePath).toString(), assignment.line(), 0);
          set(assignment.name(), new Word(assignment.value(), at));
        } else {
          skipped.add(assignment);
        }
      }
    }
    return skipped;
  }

  /** Every value that the variable was given, ending with the one that counts. */
  public List<Word> history(String name) {
    return List.copyOf(history.getOrDefault(name, List.of()));
  }

  /** Every variable with the value that counts. The values may be secrets. */
  public Map<String, String> values() {
    Map<String, String> values = new HashMap<>();
    history.forEach((name, all) -> values.put(name, all.get(all.size() - 1).text()));
    return values;
  }

  public Optional<Word> get(String name) {
    List<Word> values = history.get(name);
    return values == null ? Optional.empty() : Optional.of(values.get(values.size() - 1));
  }

  /**
   * What one word of a command becomes: {@code $NAME} alone is split into any number of arguments,
   * and {@code ${NAME}} anywhere is replaced within its word.
   */
  public List<Word> expand(Word word) {
    String text = word.text();
    if (!text.startsWith("$") || text.startsWith("${") || text.startsWith("$$")) {
      return List.of(substitute(word));
    }
    List<Word> words = new ArrayList<>();
    Optional<Word> value = get(text.substring(1));
    if (value.isPresent()) {
      for (String part : Words.split(value.get().text(), Syntax.VARIABLE)) {
        words.add(new Word(part, value.get().location()));
      }
    }
    return words;
  }

  private Word substitute(Word word) {
    String text = word.text();
    Location location = word.location();
    StringBuilder out = new StringBuilder();
    int i = 0;
    while (i < text.length()) {
      if (!text.startsWith("${", i)) {
        out.append(text.charAt(i));
        i += text.startsWith("$$", i) ? 2 : 1;
        continue;
      }
      int end = i + 2;
      // A command has no ${NAME:-default}: systemd leaves it as it is.
      while (end < text.length() && text.charAt(end) != '}' && text.charAt(end) != ':') {
        end++;
      }
      if (text.startsWith("}", end)) {
        Word value = get(text.substring(i + 2, end++)).orElse(new Word("", location));
        out.append(value.text());
        location = value.location();
      } else {
        out.append(text, i, end);
      }
      i = end;
    }
    return new Word(out.toString(), location);
  }
}
