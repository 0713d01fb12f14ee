package io.nodeprime.agent.sidecar.client;

import io.nodeprime.login.ApiException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The body of a response, fetched one piece at a time as it is read. The JDK's own stream would
 * wait for ever on a server that stops in the middle.
 */
final class ResponseBody extends InputStream implements BodySubscriber<InputStream> {
  private enum Signal {
    MORE,
    END,
    BROKEN
  }

  /** Buffers and signals. */
  private final BlockingQueue<Object> inbox = new LinkedBlockingQueue<>();

  private final CompletableFuture<Flow.Subscription> source = new CompletableFuture<>();
  private ByteBuffer piece = ByteBuffer.allocate(0);
  private boolean ended;

  @Override
  public CompletionStage<InputStream> getBody() {
    return CompletableFuture.completedFuture(this);
  }

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    source.complete(subscription);
    subscription.request(1);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    inbox.addAll(buffers);
    inbox.add(Signal.MORE);
  }

  @Override
  public void onComplete() {
    inbox.add(Signal.END);
  }

  @Override
  public void onError(Throwable failure) {
    inbox.add(Signal.BROKEN);
  }

  @Override
  public int read() throws IOException {
    return fill() ? piece.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, piece.remaining());
    piece.get(into, offset, count);
    return count;
  }

  /** A connection serves again only if its body was read to the end. */
  @Override
  public void close() {
    if (!ended) {
      var unused = source.thenAccept(Flow.Subscription::cancel);
    }
  }

  private boolean fill() throws IOException {
    while (!ended && !piece.hasRemaining()) {
      Object next;
      try {
        next = inbox.poll(Request.READ_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
      } catch (InterruptedException stopped) {
        throw new InterruptedIOException();
      }
      if (next == null || next == Signal.BROKEN) {
        throw ApiException.silence("the API server's answer broke off");
      }
      if (next instanceof ByteBuffer buffer) {
        piece = buffer;
      } else if (next == Signal.MORE) {
        source.join().request(1);
      }
      ended = next == Signal.END;
    }
    return !ended;
  }
}
