package io.nodeprime.agent.render.systemd;

import io.nodeprime.agent.render.systemd.UnitFiles.Directive;
import io.nodeprime.agent.render.systemd.Words.Syntax;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.host.Directories;
import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.host.Root;
import io.nodeprime.problem.Location;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.PatternSyntaxException;

/** A systemd service as its files under a root define it, read without asking systemd. */
public final class ServiceUnit {
  /**
   * One command line.
   *
   * @param prefix the characters before the program, such as {@code -} to ignore its failure
   * @param arguments the words after the program, with variables not yet expanded
   */
  public record Command(String prefix, String program, List<String> arguments, Location location) {}

  private final Root root;
  private final Specifiers specifiers;
  private final List<Directive> directives;

  private ServiceUnit(Root root, Specifiers specifiers, List<Directive> directives) {
    this.root = root;
    this.specifiers = specifiers;
    this.directives = directives;
  }

  /** Reads {@code name}, which ends in {@code .service}. A unit with no files has no commands. */
  public static ServiceUnit read(Root root, String name) throws IOException {
    Optional<String> fragment = UnitFiles.fragment(root, name);
    return new ServiceUnit(
        root,
        new Specifiers(root, name, fragment.orElse("")),
        UnitFiles.directives(root, name, fragment));
  }

  /** The commands of {@code ExecStart} or a like directive, in order. */
  public List<Command> commands(String name) throws IOException {
    List<Command> commands = new ArrayList<>();
    for (Directive directive : current(name)) {
      List<String> words = new ArrayList<>();
      for (String word : Words.split(directive.value() + " ;", Syntax.COMMAND)) {
        if (!word.equals(";")) {
          words.add(word.equals("\\;") ? ";" : specifiers.expand(word).orElse(word));
        } else if (!words.isEmpty()) {
          commands.add(command(words, directive.location()));
          words.clear();
        }
      }
    }
    return commands;
  }

  /** The variables of {@code Environment=}, which every {@code EnvironmentFile=} overrides. */
  public Environment environment() throws IOException {
    Environment environment = new Environment();
    for (Word word : words("Environment")) {
      int equals = word.text().indexOf('=');
      if (equals > 0 && EnvironmentFile.isVariableName(word.text().substring(0, equals))) {
        environment.set(
            word.text().substring(0, equals),
            new Word(word.text().substring(equals + 1), word.location()));
      }
    }
    return environment;
  }

  /** The names and {@code NAME=value} pairs that systemd takes away last of all. */
  public List<Word> unsetEnvironment() throws IOException {
    return words("UnsetEnvironment");
  }

  /** The machine paths of {@code EnvironmentFile=}, in order, with wildcards expanded. */
  public List<Word> environmentFiles() throws IOException {
    List<Word> files = new ArrayList<>();
    for (Directive directive : current("EnvironmentFile")) {
      String pattern = specifiers.expand(directive.value()).orElse("");
      pattern = pattern.startsWith("-") ? pattern.substring(1) : pattern;
      if (pattern.startsWith("/")) {
        for (String path : glob(pattern)) {
          files.add(new Word(path, directive.location()));
        }
      }
    }
    return files;
  }

  /** The directory that relative paths in the service's arguments start from. */
  public String workingDirectory() throws IOException {
    String directory = "/";
    for (Directive directive : current("WorkingDirectory")) {
      directory = specifiers.expand(directive.value()).orElse(directory);
    }
    directory = directory.startsWith("-") ? directory.substring(1) : directory;
    return directory.equals("~") ? "/root" : directory;
  }

  /** The directives of one name since the last empty one, which resets the list. */
  private List<Directive> current(String name) {
    List<Directive> current = new ArrayList<>();
    for (Directive directive : directives) {
      if (directive.name().equals(name)) {
        if (directive.value().isEmpty()) {
          current.clear();
        } else {
          current.add(directive);
        }
      }
    }
    return current;
  }

  private List<Word> words(String name) throws IOException {
    List<Word> words = new ArrayList<>();
    for (Directive directive : current(name)) {
      for (String word : Words.split(directive.value(), Syntax.ENVIRONMENT)) {
        Optional<String> expanded = specifiers.expand(word);
        if (expanded.isPresent()) {
          words.add(new Word(expanded.get(), directive.location()));
        }
      }
    }
    return words;
  }

  private static Command command(List<String> words, Location location) {
    String first = words.get(0);
    int end = 0;
    while (end < first.length() && "-@:+!".indexOf(first.charAt(end)) >= 0) {
      end++;
    }
    String prefix = first.substring(0, end);
    // After '@', the second word is the name that the program sees as its own.
    int skip = Math.min(prefix.contains("@") ? 2 : 1, words.size());
    return new Command(
        prefix, first.substring(end), List.copyOf(words.subList(skip, words.size())), location);
  }

  private List<String> glob(String pattern) throws IOException {
    List<String> paths = List.of("");
    for (String part : pattern.substring(1).split("/", -1)) {
      List<String> longer = new ArrayList<>();
      for (String parent : paths) {
        for (String name : matches(parent, part)) {
          longer.add(parent + "/" + name);
        }
      }
      paths = longer;
    }
    return paths;
  }

  private List<String> matches(String directory, String pattern) throws IOException {
    if (!pattern.contains("*") && !pattern.contains("?") && !pattern.contains("[")) {
      return List.of(pattern);
    }
    PathMatcher matcher;
    try {
      matcher = FileSystems.getDefault().getPathMatcher("glob:" + pattern);
    } catch (PatternSyntaxException notAPattern) {
      return List.of(pattern);
    }
    List<String> names = new ArrayList<>();
    for (String name : Directories.names(root.follow(directory))) {
      if (matcher.matches(Path.of(name)) && (!name.startsWith(".") || pattern.startsWith("."))) {
        names.add(name);
      }
    }
    return names;
  }
}
