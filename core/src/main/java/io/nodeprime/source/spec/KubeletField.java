package io.nodeprime.source.spec;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The type of a KubeletConfiguration field, from the table in kubelet-fields.txt. */
public final class KubeletField {
  static final String ANY_KEY = "*";
  static final String ITEM = "[]";

  private static final KubeletField TOP = new KubeletField();
  private static final Map<String, KubeletField> BY_PATH = new TreeMap<>();
  private static final Map<String, String> PATH_OF_FLAG = new HashMap<>();

  /** For a mapping its fields, or {@link #ANY_KEY}; for a list {@link #ITEM}; else none. */
  public final Map<String, KubeletField> children = new TreeMap<>();

  /** For a single value, its type or its choices joined by {@code |}. */
  String type = "";

  private final Map<String, String> notes = new HashMap<>();

  static {
    for (String line : KubeletReleases.resource("kubelet-fields.txt").split("\n", -1)) {
      if (!line.isBlank() && !line.startsWith("#")) {
        add(line.strip().split(" ", -1));
      }
    }
  }

  private KubeletField() {}

  /** The type of the whole configuration. */
  public static KubeletField configuration() {
    return TOP;
  }

  /** Every single value, list and map, by a path such as {@code logging.format}. */
  public static Map<String, KubeletField> byPath() {
    return Collections.unmodifiableMap(BY_PATH);
  }

  /** The path of the field that this flag sets. */
  public static Optional<String> pathOfFlag(String name) {
    return Optional.ofNullable(PATH_OF_FLAG.get(name.replace("-", "")));
  }

  /** One of the notes that the head of the table explains. */
  public Optional<String> note(String name) {
    return Optional.ofNullable(notes.get(name));
  }

  /** The values that it can have, if they are few. */
  public List<String> choices() {
    return type.contains("|") ? List.of(type.split("\\|", -1)) : List.of();
  }

  private static void add(String[] columns) {
    KubeletField field = TOP;
    KubeletField named = TOP;
    StringBuilder path = new StringBuilder();
    for (String name : columns[0].split("\\.", -1)) {
      boolean extendsPath = field == named && !name.equals(ANY_KEY) && !name.equals(ITEM);
      field.children.putIfAbsent(name, new KubeletField());
      field = field.children.getOrDefault(name, field);
      if (extendsPath) {
        named = field;
        path.append(path.isEmpty() ? "" : ".").append(name);
      }
    }
    field.type = columns[1];
    for (int i = 2; i < columns.length; i++) {
      String[] note = columns[i].split("=", 2);
      named.notes.put(note[0], note[note.length - 1]);
    }
    BY_PATH.put(path.toString(), named);
    String flag = named.notes.getOrDefault("flag", path.toString());
    PATH_OF_FLAG.put(flag.replace("-", "").toLowerCase(Locale.ROOT), path.toString());
  }
}
