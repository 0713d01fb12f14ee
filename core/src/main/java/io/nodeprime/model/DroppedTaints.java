package io.nodeprime.model;

import io.nodeprime.model.Provenance.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The taints that a class once had and has no longer, which machines with older files still
 * register with. The class's policy lets a node remove them.
 *
 * @param words newest first: {@code key=value:Effect}, or {@code key:Effect} for a taint whose
 *     value differed between machines
 */
public record DroppedTaints(List<String> words) {
  public static final DroppedTaints NONE = new DroppedTaints(List.of());

  /**
   * Each is listed in the class's admission policy, and the API server limits what that may cost.
   */
  public static final int MOST = 200;

  /** The words for the permanent, initial and these startup taints of a class. */
  public static List<String> wordsOf(PublishedClass published, List<Taint> startupTaints) {
    List<String> words = new ArrayList<>(published.perInstance(Kind.TAINT));
    Stream.of(published.taints(), published.extrasOrNone().initialTaints(), startupTaints)
        .flatMap(List::stream)
        // These follow the node's state, whichever class lists them.
        .filter(taint -> !WellKnown.isControllerTaint(taint.key()))
        .forEach(taint -> words.add(taint.toString()));
    return words;
  }

  /** The list after an edit of the class. {@code had} and {@code has} are from {@link #wordsOf}. */
  public DroppedTaints after(List<String> had, List<String> has) {
    return new DroppedTaints(
        Stream.concat(had.stream(), words.stream())
            .distinct()
            .filter(word -> !has.contains(word))
            .limit(MOST)
            .toList());
  }

  public boolean contains(Taint taint) {
    return words.contains(taint.toString()) || words.contains(taint.slot().toString());
  }

  /** The words that name a value, or else those that match any value. */
  public List<String> words(boolean withValue) {
    return words.stream().filter(word -> word.contains("=") == withValue).toList();
  }
}
