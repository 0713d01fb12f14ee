package io.nodeprime.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicInteger;

/** An HTTP proxy that wants a password, and tunnels to one loopback port whatever it is asked. */
public final class TunnelProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final AtomicInteger tunnels = new AtomicInteger();

  public TunnelProxy(String userAndPassword, int target) throws IOException {
    String wanted = "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
    FaultProxy.spawn(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            FaultProxy.spawn(() -> serve(client, wanted, target), () -> FaultProxy.quietly(client));
          }
        },
        () -> {});
  }

  public int port() {
    return listener.getLocalPort();
  }

  public int tunnels() {
    return tunnels.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void serve(Socket client, String wanted, int target) throws IOException {
    boolean allowed = FaultProxy.readHead(client.getInputStream()).contains(wanted);
    client
        .getOutputStream()
        .write(("HTTP/1.1 " + (allowed ? 200 : 407) + " -\r\n\r\n").getBytes(UTF_8));
    if (allowed) {
      tunnels.incrementAndGet();
      try (Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
        FaultProxy.spawn(
            () -> server.getInputStream().transferTo(client.getOutputStream()),
            () -> FaultProxy.quietly(client));
        client.getInputStream().transferTo(server.getOutputStream());
      }
    }
  }
}
