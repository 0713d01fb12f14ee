package io.nodeprime.document;

import io.nodeprime.document.Value.Entry;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.document.Value.Sequence;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import io.nodeprime.problem.Wording;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds documents from a parser's events, resolving aliases and merge keys within limits. */
final class TreeBuilder {
  static final int MAX_DEPTH = 200;

  /** Counted with every alias written out, so that whatever walks the tree is bounded too. */
  static final int MAX_NODES = 2_000_000;

  /** Takes values as they end, so that the builder need not keep them. */
  interface Sink {
    /** As {@link DocumentStream.Receiver#item}. */
    boolean item(Value item, String path, String listKind);

    void document(Value document);

    /** An alias stands for this many keys and values. */
    void aliased(Location location, long values);
  }

  private record Size(long nodes, long characters, int depth) {}

  private record Anchored(Value node, Size size) {}

  /** A collection that has not ended. A mapping's children are its keys and values in turn. */
  private static final class Open {
    final Location location;
    final boolean mapping;
    final @Nullable String anchor;
    final Size before;
    final List<Value> children = new ArrayList<>();
    int depth;

    Open(Location location, boolean mapping, @Nullable String anchor, Size before) {
      this.location = location;
      this.mapping = mapping;
      this.anchor = anchor;
      this.before = before;
    }
  }

  private final List<Value> documents = new ArrayList<>();
  private final List<Problem> problems = new ArrayList<>();
  private final Deque<Open> open = new ArrayDeque<>();
  private final Map<String, Anchored> anchors = new HashMap<>();
  private long nodes;
  private long characters;
  private boolean hasAliases;
  private @Nullable Sink sink;

  /**
   * The size of the current item's anchored values. They stay in memory after the item is handed
   * on, for later aliases.
   */
  private long anchoredNodes;

  private long anchoredCharacters;

  /** Gets a warning for each duplicate key. If null, a duplicate key is an error. */
  private final @Nullable Problems warnings;

  private boolean wholeCharacters;

  private final int maxNodes;

  TreeBuilder(@Nullable Problems warnings, int maxNodes) {
    this.maxNodes = maxNodes;
    this.warnings = warnings;
  }

  /** Hands values to the sink. The limits then count only what is held at one time. */
  TreeBuilder(Problems warnings, Sink sink) {
    this(warnings, MAX_NODES);
    this.sink = sink;
  }

  /** Also refuses half of a surrogate pair, which an escape can name but no file can hold. */
  TreeBuilder withWholeCharacters() {
    wholeCharacters = true;
    return this;
  }

  void scalar(Scalar scalar, @Nullable String anchor) {
    if (wholeCharacters) {
      requireWholeCharacters(scalar);
    }
    Size size = new Size(1, scalar.text().length(), 0);
    count(scalar.location(), size);
    add(scalar, anchor, size);
  }

  void alias(Location location, String anchor) {
    Anchored target = anchors.get(anchor);
    if (target == null) {
      throw new BadInputException(
          location,
          Wording.quote("*" + anchor)
              + " names no anchor that ends above it in this document; define one, or quote the text");
    }
    hasAliases = true;
    if (sink != null) {
      sink.aliased(location, target.size().nodes());
    }
    count(location, target.size());
    add(target.node(), null, target.size());
  }

  void start(Location location, boolean mapping, @Nullable String anchor) {
    Size before = new Size(nodes, characters, 0);
    count(location, new Size(1, 0, 1));
    open.push(new Open(location, mapping, anchor, before));
  }

  void end() {
    Open done = open.pop();
    add(
        done.mapping ? mapping(done) : new Sequence(done.location, done.children),
        done.anchor,
        new Size(
            nodes - done.before.nodes(), characters - done.before.characters(), done.depth + 1));
  }

  List<Value> documents() {
    throwProblems();
    return documents;
  }

  private void throwProblems() {
    if (!problems.isEmpty()) {
      throw new BadInputException(problems);
    }
  }

  private void requireWholeCharacters(Scalar scalar) {
    String text = scalar.text();
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      int c = text.codePointAt(i);
      if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
        problem(
            scalar,
            "the escape \\u%04x is only half of a character; add its other half, or write the character itself"
                .formatted(c));
        return;
      }
    }
  }

  private void count(Location location, Size size) {
    nodes += size.nodes();
    characters += size.characters();
    if (open.size() + size.depth() > MAX_DEPTH) {
      throw new BadInputException(
          location, "nested more than " + MAX_DEPTH + " levels deep; flatten it");
    }
    if (nodes > maxNodes || characters > YamlReader.MAX_BYTES) {
      String limit =
          nodes > maxNodes ? maxNodes + " keys and values" : (YamlReader.MAX_BYTES >> 20) + " MiB";
      String message =
          (hasAliases ? "with its aliases written out " : "")
              + (sink == null ? "the file exceeds " : "one object exceeds ")
              + limit;
      throw new BadInputException(location, message + "; keep only what is needed");
    }
  }

  private void add(Value node, @Nullable String anchor, Size size) {
    if (anchor != null) {
      anchors.put(anchor, new Anchored(node, size));
      anchoredNodes += size.nodes();
      anchoredCharacters += size.characters();
    }
    Open parent = open.peek();
    if (parent != null) {
      parent.children.add(handedOn(node, size, parent) ? Scalar.NULL : node);
      parent.depth = Math.max(parent.depth, size.depth());
      return;
    }
    anchors.clear();
    if (sink == null) {
      documents.add(node);
      return;
    }
    throwProblems();
    sink.document(node);
    nodes = 0;
    characters = 0;
  }

  /** Offers the sink an item of a list that is the document, or that is under its key "items". */
  private boolean handedOn(Value item, Size size, Open list) {
    if (sink == null || open.size() > 2 || list.mapping || list.anchor != null) {
      return false;
    }
    Open top = open.getLast();
    boolean inItems = top.mapping && top.children.size() % 2 == 1 && lastKey(top).equals("items");
    if (!inItems && open.size() > 1) {
      return false;
    }
    throwProblems();
    String path = (inItems ? "items[" : "[") + list.children.size() + "]";
    boolean taken = sink.item(item, path, inItems ? kind(top) : "");
    if (taken) {
      // A null stays in the item's place, and counts as one value.
      nodes -= Math.max(size.nodes() - anchoredNodes - 1, 0);
      characters -= Math.max(size.characters() - anchoredCharacters, 0);
    }
    anchoredNodes = 0;
    anchoredCharacters = 0;
    return taken;
  }

  private static String lastKey(Open mapping) {
    return mapping.children.get(mapping.children.size() - 1).string();
  }

  private static String kind(Open mapping) {
    for (int i = 0; i + 1 < mapping.children.size(); i += 2) {
      if (mapping.children.get(i).string().equals("kind")) {
        return mapping.children.get(i + 1).string();
      }
    }
    return "";
  }

  private Mapping mapping(Open done) {
    Map<String, Entry> entries = new LinkedHashMap<>();
    List<Value> merged = new ArrayList<>();
    for (int i = 0; i < done.children.size(); i += 2) {
      Value value = done.children.get(i + 1);
      if (!(done.children.get(i) instanceof Scalar key)) {
        problem(
            done.children.get(i),
            "a key must be text; if this is a {{ template }}, fill it in first or quote it");
      } else if (key.plain() && key.text().equals("<<")) {
        merged.addAll(value instanceof Sequence list ? list.items() : List.of(value));
      } else {
        Entry first = entries.putIfAbsent(key.text(), new Entry(key.location(), value));
        if (first != null && (warnings == null || key.text().equals("apiVersion"))) {
          problem(key, duplicate(key.text(), first));
        } else if (first != null && warnings != null) {
          entries.put(key.text(), new Entry(key.location(), value));
          warnings.warn(key.location(), duplicate(key.text(), first));
        }
      }
    }
    for (Value source : merged) {
      if (source instanceof Mapping mapping) {
        mapping.entries().forEach(entries::putIfAbsent);
      } else {
        problem(source, "the merge key << takes mappings only; point it at one");
      }
    }
    return new Mapping(done.location, entries);
  }

  private static String duplicate(String key, Entry first) {
    return "duplicate key "
        + Wording.quote(key)
        + ", first on line "
        + first.keyLocation().line()
        + (key.equals("apiVersion") ? "; put a --- line between documents" : "; keep one of them");
  }

  private void problem(Value node, String message) {
    if (problems.size() < Problems.LIMIT) {
      problems.add(Problem.error(node.location(), "", message));
    }
  }
}
