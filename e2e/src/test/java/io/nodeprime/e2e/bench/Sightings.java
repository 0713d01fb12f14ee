package io.nodeprime.e2e.bench;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.Watchable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** When each object of a watch first passed each of some tests. */
final class Sightings<T extends HasMetadata> implements Watcher<T>, AutoCloseable {
  private final List<Predicate<T>> tests;
  private final Map<List<Object>, CompletableFuture<Sighting<T>>> first = new ConcurrentHashMap<>();
  private final Consumer<T> listener;
  private final Watch watch;
  private volatile WatcherException failure;

  /** The version of the object, and this JVM's clock when it arrived. */
  record Sighting<T extends HasMetadata>(T object, long nanos) {
    /** etcd's revision, which orders the writes to objects of all kinds. */
    long revision() {
      return Long.parseLong(object.getMetadata().getResourceVersion());
    }
  }

  Sightings(Watchable<T> objects, List<Predicate<T>> tests) {
    this(objects, tests, unused -> {});
  }

  /** Also hands each object to the listener, when it first passes a test. */
  Sightings(Watchable<T> objects, List<Predicate<T>> tests, Consumer<T> listener) {
    this.tests = tests;
    this.listener = listener;
    watch = objects.watch(this);
  }

  Sighting<T> await(String name, Predicate<T> test) {
    return slot(name, test).copy().orTimeout(10, TimeUnit.MINUTES).join();
  }

  /** Waits for the first of the tests. */
  Sighting<T> await(String name) {
    return await(name, tests.get(0));
  }

  /** Null if it has not happened. */
  Sighting<T> peek(String name, Predicate<T> test) {
    return slot(name, test).getNow(null);
  }

  @Override
  public void eventReceived(Action action, T object) {
    Sighting<T> sighting = new Sighting<>(object, System.nanoTime());
    for (Predicate<T> test : tests) {
      if (test.test(object) && slot(object.getMetadata().getName(), test).complete(sighting)) {
        listener.accept(object);
      }
    }
  }

  @Override
  public void onClose(WatcherException cause) {
    failure = cause;
  }

  @Override
  public void close() {
    watch.close();
    if (failure != null) {
      throw new IllegalStateException("the benchmark's own watch lost events", failure);
    }
  }

  private CompletableFuture<Sighting<T>> slot(String name, Predicate<T> test) {
    return first.computeIfAbsent(List.of(name, test), unused -> new CompletableFuture<>());
  }
}
