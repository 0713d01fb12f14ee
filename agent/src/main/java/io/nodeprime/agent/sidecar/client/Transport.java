package io.nodeprime.agent.sidecar.client;

import io.nodeprime.document.Json;
import io.nodeprime.document.JsonStream;
import io.nodeprime.document.Value;
import io.nodeprime.login.ApiException;
import io.nodeprime.login.Credential;
import io.nodeprime.login.Endpoint;
import io.nodeprime.login.Kubeconfig;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Connections to one API server with one credential. It never retries. It speaks HTTP/1.1, on which
 * one frozen connection stalls one request; on HTTP/2 it would stall them all.
 *
 * <p>It is dropped rather than closed, because a watch may outlive the credential that opened it.
 * The JDK ends a client's threads once nothing uses it.
 */
final class Transport {
  private static final int LONGEST_MESSAGE = 1000;
  private static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(5);

  private final URI server;
  private final Map<String, String> headers = new HashMap<>(Map.of("User-Agent", "nodeprime"));
  private final HttpClient.Builder clients;
  private final HttpClient client;

  /** A client of their own, or a watch would take the open connection that the next write needs. */
  private @Nullable HttpClient sockets;

  private final Observer observer;

  Transport(Kubeconfig config, Credential credential, Observer observer) throws ApiException {
    this.observer = observer;
    Endpoint endpoint = new Endpoint(config, credential);
    server = endpoint.server();
    headers.putAll(endpoint.headers());
    clients = endpoint.clients();
    client = clients.build();
  }

  /** The wanted fields of the answer to a request that succeeded. */
  Value send(Request request) throws ApiException, InterruptedException {
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(URI.create(server + request.path()))
            .header("Accept", "application/json")
            .timeout(request.limit());
    headers.forEach(builder::header);
    request.headers().forEach(builder::header);
    if (!request.type().isEmpty()) {
      builder.header("Content-Type", request.type());
      builder.method(request.method(), HttpRequest.BodyPublishers.ofString(request.body()));
    }
    try (ResponseBody text = new ResponseBody()) {
      HttpResponse<InputStream> response =
          await(client.sendAsync(builder.build(), head -> text), request.limit());
      requirePastTheProxy(response);
      observer.heard(response.headers().allValues("Date"));
      boolean succeeded = response.statusCode() / 100 == 2;
      Value body = read(text, succeeded ? request.wanted() : List.of("message"));
      if (!succeeded) {
        throw refused(response.statusCode(), body, response.headers().allValues("Retry-After"));
      }
      if (!(body instanceof Value.Mapping)) {
        throw new ApiException(
            "the answer from " + address() + " is not JSON; is it an API server?");
      }
      return body;
    }
  }

  private Value read(ResponseBody text, List<String> wanted)
      throws ApiException, InterruptedException {
    try {
      JsonStream values =
          new JsonStream(new InputStreamReader(text, StandardCharsets.UTF_8), wanted);
      Value first = values.next().orElse(Value.Scalar.NULL);
      return first.isNull() || values.next().isPresent() ? Value.Scalar.NULL : first;
    } catch (InterruptedIOException stopped) {
      throw new InterruptedException();
    } catch (IOException failure) {
      throw failure instanceof ApiException known
          ? known
          : unreachable(failure, Request.READ_LIMIT);
    }
  }

  WebSocket open(String path, WebSocket.Listener listener)
      throws ApiException, InterruptedException {
    WebSocket.Builder builder = sockets().newWebSocketBuilder().connectTimeout(Request.READ_LIMIT);
    headers.forEach(builder::header);
    // The API server's WebSocket handler refuses a handshake that has no origin.
    builder.header("Origin", server.getScheme() + "://" + address());
    // Cancelling the JDK's own future would leave the socket to open all the same, with no one to
    // close it.
    CompletableFuture<WebSocket> wanted = new CompletableFuture<>();
    var unused =
        builder
            .buildAsync(URI.create((server + path).replaceFirst("^http", "ws")), listener)
            .whenComplete(
                (socket, failure) -> {
                  if (failure != null) {
                    wanted.completeExceptionally(failure);
                  } else if (!wanted.complete(socket)) {
                    socket.abort();
                  }
                });
    try {
      return await(wanted, Request.READ_LIMIT);
    } catch (ApiException | InterruptedException givenUp) {
      // It may have opened in this very moment.
      var unusedToo = wanted.thenAccept(WebSocket::abort);
      throw givenUp;
    }
  }

  private synchronized HttpClient sockets() {
    if (sockets == null) {
      sockets = clients.build();
    }
    return sockets;
  }

  private <T> T await(CompletableFuture<T> answer, Duration limit)
      throws ApiException, InterruptedException {
    try {
      for (long seconds = 1; seconds < limit.toSeconds(); seconds++) {
        try {
          return answer.get(1, TimeUnit.SECONDS);
        } catch (TimeoutException notYet) {
          observer.waiting();
        }
      }
      return answer.get(1, TimeUnit.SECONDS);
    } catch (TimeoutException | ExecutionException failure) {
      if (failure.getCause() instanceof WebSocketHandshakeException handshake) {
        HttpResponse<?> response = handshake.getResponse();
        requirePastTheProxy(response);
        throw refused(
            response.statusCode(),
            Json.read(String.valueOf(response.body())),
            response.headers().allValues("Retry-After"));
      }
      throw unreachable(failure, limit);
    } finally {
      answer.cancel(true);
    }
  }

  /** The JDK never delivers the body of a refused tunnel, nor its end. */
  private static void requirePastTheProxy(HttpResponse<?> response) throws ApiException {
    if (response.statusCode() == HttpURLConnection.HTTP_PROXY_AUTH) {
      throw ApiException.noConnection(Endpoint.PROXY_REFUSED);
    }
  }

  private ApiException unreachable(Throwable failure, Duration limit) {
    String message = Endpoint.unreachable(server, failure);
    for (Throwable step = failure; step != null; step = step.getCause()) {
      if (step instanceof HttpConnectTimeoutException || step instanceof ConnectException) {
        return ApiException.noConnection(message);
      } else if (step instanceof TimeoutException || step instanceof HttpTimeoutException) {
        return ApiException.silence(
            "the API server at " + address() + " gave no answer within " + limit.toSeconds() + "s");
      }
    }
    return new ApiException(message);
  }

  private String address() {
    return Endpoint.address(server);
  }

  static ApiException refused(int code, Value status, List<String> retryAfter) {
    long seconds =
        retryAfter.stream()
            .filter(text -> text.matches("\\d{1,9}"))
            .mapToLong(Long::parseLong)
            .findFirst()
            .orElse(0);
    String message = status.string("message");
    message =
        message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)).replaceAll("\\s+", " ");
    return new ApiException(
        code,
        code == 401
            ? "the API server does not accept the credential (401); it is read again at each try"
            : "the API server answered " + code + (message.isEmpty() ? "" : ": " + message),
        Duration.ofSeconds(Math.min(seconds, LONGEST_RETRY_AFTER.toSeconds())));
  }

  /**
   * Notes the API server's time from its answers, and tells the agent's loop that it is only
   * waiting.
   */
  static final class Observer {
    private final Thread loop = Thread.currentThread();
    private final Runnable whileWaiting;
    private Optional<Instant> date = Optional.empty();
    private long heardAt;

    /**
     * {@code whileWaiting} runs on this thread, every second that one of its requests is
     * unanswered.
     */
    Observer(Runnable whileWaiting) {
      this.whileWaiting = whileWaiting;
    }

    void waiting() {
      if (Thread.currentThread().equals(loop)) {
        whileWaiting.run();
      }
    }

    synchronized void heard(List<String> dateHeader) {
      try {
        for (String text : dateHeader) {
          date = Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
          heardAt = System.nanoTime();
        }
      } catch (DateTimeParseException fromAnOddProxy) {
        // The earlier answer stands.
      }
    }

    /** The time of day by the API server's clock, up to a second behind. */
    synchronized Optional<Instant> serverTime() {
      return date.map(then -> then.plusNanos(System.nanoTime() - heardAt));
    }
  }
}
