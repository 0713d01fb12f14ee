package io.nodeprime.agent.sidecar.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One request. A GET has no body, and so an empty type.
 *
 * @param wanted the fields of the answer to keep, as for {@code JsonStream}
 */
record Request(
    String method,
    String path,
    String type,
    String body,
    Map<String, String> headers,
    List<String> wanted) {
  /** A request may wait in the API server's queue for 15 s. */
  static final Duration READ_LIMIT = Duration.ofSeconds(20);

  /** A write waits for webhooks too. The API server gives up by itself after 60 s. */
  private static final Duration WRITE_LIMIT = Duration.ofSeconds(65);

  private static final List<String> IDENTITY =
      List.of("metadata/name", "metadata/namespace", "metadata/resourceVersion");

  static Request get(String path, List<String> wanted) {
    return new Request("GET", path, "", "", Map.of(), wanted);
  }

  /**
   * These fields of an object and those that identify it, below a path that is empty or ends in a
   * slash.
   */
  static List<String> object(String path, List<String> fields) {
    List<String> all = new ArrayList<>(IDENTITY);
    all.addAll(fields);
    all.replaceAll(path::concat);
    return all;
  }

  /**
   * How long to wait for the answer. Hanging up sooner would only put us at the back of the queue.
   * A dry run is not worth holding up other requests for.
   */
  Duration limit() {
    return method.equals("PATCH") && !path.contains("dryRun") ? WRITE_LIMIT : READ_LIMIT;
  }
}
