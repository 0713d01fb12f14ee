package io.nodeprime.agent.sidecar.client;

import io.nodeprime.document.Value;
import io.nodeprime.login.ApiException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The objects that one narrow query matches, as last heard. A {@link Watcher} feeds it. */
public final class WatchCache<T> {
  /** This many watches in a row that fail mean that something blocks WebSockets. */
  private static final int POLLING_AFTER = 5;

  private final Function<Value, T> view;
  private final Map<String, Versioned<T>> objects = new HashMap<>();
  private boolean listed;
  private Optional<ApiException> failure = Optional.empty();
  private long failures;
  private int failedWatchesInARow;

  /** How many versions of objects have been heard. */
  private long heard;

  private record Versioned<T>(long version, long heard, T view) {}

  /**
   * What is known now.
   *
   * @param listed whether a list has ever succeeded; until then, having no objects shows nothing
   * @param failure why the objects may be out of date
   * @param failures how many lists and watches have failed in all
   * @param polling lists work but watches keep failing, so changes arrive late
   */
  public record Snapshot<T>(
      List<T> objects,
      boolean listed,
      Optional<ApiException> failure,
      long failures,
      boolean polling) {
    public Optional<T> only() {
      return objects.stream().findFirst();
    }

    /**
     * Why the server has not answered, or its last answer may be out of date. A 403 is an answer.
     */
    public Optional<String> outage() {
      return failure.filter(why -> !why.isForbidden()).map(ApiException::reason);
    }

    /** Whether the server has answered with the objects, or said that we may not see them. */
    public boolean isSettled() {
      return listed || failure.filter(ApiException::isForbidden).isPresent();
    }
  }

  public WatchCache(Function<Value, T> view) {
    this.view = view;
  }

  public synchronized Snapshot<T> snapshot() {
    List<T> views = objects.values().stream().map(Versioned::view).toList();
    return new Snapshot<>(views, listed, failure, failures, failedWatchesInARow >= POLLING_AFTER);
  }

  /** Call this before sending a read, and give the result to {@link #replace}. */
  public synchronized long mark() {
    return heard;
  }

  /**
   * Replaces what is known with the items of a list. What was heard after the list was asked for
   * stays, if it is newer. Versions alone would not do: they go back when etcd is restored.
   */
  public synchronized void replace(List<Value> items, long mark) {
    objects.values().removeIf(object -> object.heard() <= mark);
    items.forEach(this::offer);
    listed = true;
    failure = Optional.empty();
  }

  /** Takes one event of a watch. */
  synchronized void take(Value event) {
    failedWatchesInARow = 0;
    Value object = event.at("object");
    if (event.string("type").equals("DELETED")) {
      objects.computeIfPresent(
          key(object), (key, old) -> old.version() > version(object) ? old : null);
    } else if (!event.string("type").equals("BOOKMARK")) {
      offer(object);
    }
  }

  /** The answer to our own write can overtake the watch, so the later version wins. */
  synchronized void offer(Value object) {
    Versioned<T> offered = new Versioned<>(version(object), ++heard, view.apply(object));
    objects.merge(
        key(object), offered, (old, unused) -> old.version() > offered.version() ? old : offered);
  }

  public synchronized void failed(ApiException why) {
    failures++;
    failure = Optional.of(why);
  }

  /** A watch failed, and a list will follow that keeps the objects current. */
  synchronized void watchFailed() {
    failures++;
    failedWatchesInARow++;
  }

  /** A watch has taken up where the last one ended. Returns whether that ends a failure. */
  synchronized boolean resumed() {
    boolean had = failure.isPresent();
    failure = Optional.empty();
    return had;
  }

  private static long version(Value object) {
    return object.number("metadata", "resourceVersion").orElse(0L);
  }

  private static String key(Value object) {
    return object.string("metadata", "namespace") + "/" + object.string("metadata", "name");
  }
}
