package io.nodeprime.agent.sidecar.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.document.Value;
import io.nodeprime.login.ApiException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class WatchCacheTest {
  private final WatchCache<String> cache =
      new WatchCache<>(
          object ->
              object.string("metadata", "name") + object.string("metadata", "resourceVersion"));

  @Test
  void aListReplacesEverythingAndEndsAFailure() {
    cache.failed(new ApiException("no route"));
    assertThat(cache.snapshot().isSettled()).isFalse();
    cache.offer(object("a", 1));

    cache.replace(List.of(object("b", 2)), cache.mark());

    assertThat(cache.snapshot())
        .isEqualTo(new WatchCache.Snapshot<>(List.of("b2"), true, Optional.empty(), 1, false));
  }

  @Test
  void beingForbiddenIsAnAnswer() {
    cache.failed(new ApiException(403, "no", Duration.ZERO));
    assertThat(cache.snapshot().isSettled()).isTrue();
  }

  @Test
  void anEventThatOurOwnWriteHasOvertakenChangesNothing() {
    cache.offer(object("a", 10));
    cache.take(event("MODIFIED", 9));
    cache.take(event("DELETED", 9));

    assertThat(cache.snapshot().objects()).containsExactly("a10");

    cache.take(event("MODIFIED", 11));
    assertThat(cache.snapshot().objects()).containsExactly("a11");
    cache.take(event("DELETED", 12));
    assertThat(cache.snapshot().objects()).isEmpty();
  }

  @Test
  void aSlowListDoesNotUndoWhatWasHeardMeanwhileButALaterOneDoes() {
    long mark = cache.mark();
    cache.offer(object("a", 10));
    cache.replace(List.of(object("a", 9)), mark);
    assertThat(cache.snapshot().objects()).containsExactly("a10");

    cache.replace(List.of(object("a", 3)), cache.mark());
    assertThat(cache.snapshot().objects()).as("etcd was restored").containsExactly("a3");
  }

  @Test
  void fiveWatchesInARowThatFailMeanPolling() {
    for (int i = 0; i < 5; i++) {
      assertThat(cache.snapshot().polling()).isFalse();
      cache.watchFailed();
    }
    assertThat(cache.snapshot().polling()).isTrue();
    cache.take(event("BOOKMARK", 1));
    assertThat(cache.snapshot().objects()).isEmpty();
    assertThat(cache.snapshot().polling()).isFalse();
  }

  private static Value event(String type, int version) {
    return Value.object("type", type).and("object", object("a", version));
  }

  private static Value object(String name, int version) {
    return Value.object("metadata", Map.of("name", name, "resourceVersion", "" + version));
  }
}
