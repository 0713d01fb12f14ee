package io.nodeprime.agent.sidecar.client;

import io.nodeprime.document.JsonStream;
import io.nodeprime.document.Value;
import io.nodeprime.login.ApiException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Reader;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One watch, over a WebSocket, read as a stream of text. A ping tells a quiet watch from a dead one
 * within twice {@link #QUIET}, and costs the API server no request.
 */
final class Watch extends Reader implements WebSocket.Listener {
  private static final Duration QUIET = Duration.ofSeconds(10);

  /** The status that stands for a connection which ended without a word. */
  private static final int CLOSED_ABNORMALLY = 1006;

  private enum Signal {
    ALIVE,
    ENDED,
    BROKEN
  }

  /** Pieces of text, and signals. At most one piece waits here: the next is asked for after it. */
  private final BlockingQueue<Object> inbox = new LinkedBlockingQueue<>();

  private final Connection connection;
  private final WebSocket socket;
  private CharBuffer piece = CharBuffer.allocate(0);

  Watch(Connection connection, String path) throws ApiException, InterruptedException {
    this.connection = connection;
    socket = connection.open(path, this);
  }

  /**
   * Hands each event to the consumer, with these fields of its object. Returns when the server ends
   * the watch.
   *
   * @throws ApiException if it goes silent, breaks, or ends in an error
   */
  void follow(List<String> fields, Consumer<Value> events)
      throws ApiException, InterruptedException {
    List<String> wanted = new ArrayList<>(Request.object("object/", fields));
    wanted.addAll(List.of("type", "object/code", "object/message"));
    try {
      JsonStream stream = new JsonStream(this, wanted);
      for (Optional<Value> next = stream.next(); next.isPresent(); next = stream.next()) {
        Value event = next.get();
        if (!event.has("type") || event.string("type").equals("ERROR")) {
          throw Transport.refused(
              event.number("object", "code").orElse(500L).intValue(),
              event.at("object"),
              List.of());
        }
        events.accept(event);
      }
    } catch (InterruptedIOException stopped) {
      throw new InterruptedException();
    } catch (IOException failure) {
      throw failure instanceof ApiException known ? known : broken();
    }
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    for (boolean pinged = false; !piece.hasRemaining(); ) {
      Object next;
      try {
        next = inbox.poll(QUIET.toMillis(), TimeUnit.MILLISECONDS);
      } catch (InterruptedException stopped) {
        throw new InterruptedIOException();
      }
      if (next == null && pinged) {
        connection.reset();
        throw ApiException.silence("the watch on the API server went silent; connecting again");
      }
      pinged = next == null;
      if (next == null) {
        var unused = socket.sendPing(ByteBuffer.allocate(0));
      } else if (next instanceof String text) {
        piece = CharBuffer.wrap(text);
        socket.request(1);
      } else if (next == Signal.BROKEN) {
        throw broken();
      } else if (next == Signal.ENDED) {
        return -1;
      }
    }
    int count = Math.min(length, piece.remaining());
    piece.get(into, offset, count);
    return count;
  }

  @Override
  public void close() {
    socket.abort();
  }

  @Override
  public @Nullable CompletionStage<?> onText(WebSocket socket, CharSequence data, boolean last) {
    inbox.add(data.toString());
    return null;
  }

  @Override
  public @Nullable CompletionStage<?> onPong(WebSocket socket, ByteBuffer message) {
    inbox.add(Signal.ALIVE);
    socket.request(1);
    return null;
  }

  @Override
  public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
    inbox.add(status == CLOSED_ABNORMALLY ? Signal.BROKEN : Signal.ENDED);
    return null;
  }

  @Override
  public void onError(WebSocket socket, Throwable error) {
    inbox.add(Signal.BROKEN);
  }

  private static ApiException broken() {
    return new ApiException("the watch on the API server broke off; connecting again");
  }
}
