package io.nodeprime.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nodeprime.agent.install.Program;
import java.io.BufferedInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;

/**
 * Just enough of an API server, on loopback, to lead the agent through a release while its start-up
 * cache is recorded. It checks nothing, so it is of no use to a test.
 */
final class TrainingServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  private static final int FINAL_TEXT_FRAME = 0x81;
  private static final int TWO_BYTE_LENGTH = 126;

  private final SSLServerSocket listener;
  private final JsonNode objects = JSON.readTree(Program.resource("packaging/cluster.json"));
  private int version = 1;

  TrainingServer(SSLContext tls) throws IOException {
    listener =
        (SSLServerSocket)
            tls.getServerSocketFactory().createServerSocket(0, 0, InetAddress.getLoopbackAddress());
    listener.setNeedClientAuth(true);
    // What the real server picks.
    listener.setEnabledCipherSuites(new String[] {"TLS_AES_128_GCM_SHA256"});
    acceptInBackground();
  }

  String url() {
    return "https://127.0.0.1:" + listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void acceptInBackground() {
    Thread thread = new Thread(this::serveOneConnection);
    thread.setDaemon(true);
    thread.start();
  }

  private void serveOneConnection() {
    try (Socket socket = listener.accept()) {
      acceptInBackground();
      InputStream in = new BufferedInputStream(socket.getInputStream());
      while (true) {
        serve(in, socket.getOutputStream());
      }
    } catch (IOException | GeneralSecurityException ignored) {
      // The agent has hung up. If that was too soon, its own exit status says so.
    }
  }

  private void serve(InputStream in, OutputStream out)
      throws IOException, GeneralSecurityException {
    String request = line(in);
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      String[] header = line.split(": *", 2);
      headers.put(header[0], header[1]);
    }
    byte[] body = in.readNBytes(Integer.parseInt(headers.getOrDefault("Content-Length", "0")));
    String resource = request.replaceFirst(".*/(\\w+)\\?.*", "$1");
    String key = headers.get("Sec-WebSocket-Key");
    if (key != null) {
      watch(resource, key, out);
      in.transferTo(OutputStream.nullOutputStream());
    } else if (request.contains("dryRun")) {
      respond(out, 422, "{\"message\": \"ValidatingAdmissionPolicy denied the request\"}");
    } else if (request.startsWith("PATCH")) {
      respond(out, 200, patchNode(JSON.readTree(body)));
    } else {
      respond(out, 200, list(resource));
    }
  }

  /** The Node becomes Ready only on its watch, so the agent cannot finish without opening one. */
  private void watch(String resource, String key, OutputStream out)
      throws IOException, GeneralSecurityException {
    byte[] proof =
        MessageDigest.getInstance("SHA-1").digest((key + WEBSOCKET_GUID).getBytes(UTF_8));
    out.write(
        ("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                + ("Sec-WebSocket-Accept: "
                    + Base64.getEncoder().encodeToString(proof)
                    + "\r\n\r\n"))
            .getBytes(UTF_8));
    if (resource.equals("nodes")) {
      String node = patchNode(objects.path("ready"));
      byte[] event = ("{\"type\": \"MODIFIED\", \"object\": " + node + "}").getBytes(UTF_8);
      DataOutputStream frame = new DataOutputStream(out);
      frame.write(FINAL_TEXT_FRAME);
      frame.write(TWO_BYTE_LENGTH);
      frame.writeShort(event.length);
      frame.write(event);
    }
  }

  private synchronized String list(String resource) {
    return "{\"metadata\": {\"resourceVersion\": \"%d\"}, \"items\": [%s]}"
        .formatted(version, objects.path(resource));
  }

  private synchronized String patchNode(JsonNode patch) {
    ObjectNode node = objects.withObjectProperty("nodes");
    merge(node, patch);
    node.withObjectProperty("metadata").put("resourceVersion", String.valueOf(++version));
    return node.toString();
  }

  private static void merge(ObjectNode target, JsonNode patch) {
    for (Map.Entry<String, JsonNode> field : patch.properties()) {
      JsonNode value = field.getValue();
      if (value.isNull()) {
        target.remove(field.getKey());
      } else if (value.isObject()) {
        merge(target.withObjectProperty(field.getKey()), value);
      } else if (field.getKey().equals("conditions")) {
        ArrayNode conditions = target.withArrayProperty("conditions");
        for (JsonNode condition : value) {
          conditions.removeIf(old -> old.path("type").equals(condition.path("type")));
          conditions.add(condition);
        }
      } else {
        target.set(field.getKey(), value);
      }
    }
  }

  private static void respond(OutputStream out, int status, String json) throws IOException {
    int length = json.getBytes(UTF_8).length;
    // The real server sends long answers in chunks.
    String rest =
        status == 200
            ? "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n".formatted(length, json)
            : "Content-Length: %d\r\n\r\n%s".formatted(length, json);
    String head =
        "HTTP/1.1 %d -\r\nDate: Thu, 01 Jan 2015 00:00:00 GMT\r\nContent-Type: application/json\r\n";
    out.write((head.formatted(status) + rest).getBytes(UTF_8));
  }

  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException();
      }
      line.append((char) c);
    }
    return line.toString().strip();
  }
}
