package io.nodeprime.login;

import io.nodeprime.host.Redaction;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An API server with one credential, as the JDK's HTTP client needs them. */
public final class Endpoint {
  public static final String PROXY_REFUSED =
      "the proxy answered 407; check the user and password in its URL";

  public static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);

  static {
    // By default the JDK keeps Basic credentials from a proxy's CONNECT request. It reads this
    // once.
    System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
  }

  private final URI server;
  private final Map<String, String> headers = new HashMap<>();
  private final HttpClient.Builder clients;

  public Endpoint(Kubeconfig config, Credential credential) throws ApiException {
    server = url(config, "server", config.server());
    // As with client-go, a token never travels in the clear.
    if (!credential.token().isEmpty() && server.getScheme().equals("https")) {
      if (!credential.token().matches("[ -~]+")) {
        throw config.broken("the token holds a line break or other stray character; remove it");
      }
      headers.put("Authorization", "Bearer " + credential.token());
    }
    clients =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_LIMIT)
            .sslContext(Tls.context(config, credential));
    Optional<String> proxy = config.proxy(server);
    clients.proxy(proxy.isPresent() ? useProxy(config, proxy.get()) : HttpClient.Builder.NO_PROXY);
  }

  public URI server() {
    return server;
  }

  /** What each request must carry. These hold credentials. */
  public Map<String, String> headers() {
    return Map.copyOf(headers);
  }

  /** Builds HTTP/1.1 clients with the kubeconfig's TLS and proxy. */
  public HttpClient.Builder clients() {
    return clients;
  }

  /** The host of this server, with its port if the URL has one. */
  public static String address(URI server) {
    return server.getHost() + (server.getPort() < 0 ? "" : ":" + server.getPort());
  }

  /** Why a request got no answer. The JDK gives no message for the commonest causes. */
  public static String unreachable(URI server, Throwable failure) {
    String words = failure.getClass().getSimpleName();
    for (Throwable step = failure; step != null; step = step.getCause()) {
      if (step instanceof HttpConnectTimeoutException) {
        words = "no connection within " + CONNECT_LIMIT.toSeconds() + "s";
        break;
      } else if (step instanceof UnresolvedAddressException) {
        words = "its name does not resolve";
      } else if (step.getMessage() != null) {
        words = step.getMessage();
      } else if (step instanceof ConnectException) {
        words = "connection refused";
      }
    }
    return "cannot reach the API server at " + address(server) + ": " + Redaction.of(words);
  }

  private ProxySelector useProxy(Kubeconfig config, String text) throws ApiException {
    if (text.contains("://") && !text.regionMatches(true, 0, "http://", 0, "http://".length())) {
      // The JDK would speak plain HTTP to it, and so send its password in the clear.
      throw config.broken(
          "nodeprime can use only an http:// proxy, through which its TLS passes unread; name one with proxy-url or HTTPS_PROXY, or add the server to NO_PROXY");
    }
    URI proxy = url(config, "the proxy", text.contains("://") ? text : "http://" + text);
    if (proxy.getUserInfo() != null) {
      headers.put(
          "Proxy-Authorization",
          "Basic "
              + Base64.getEncoder()
                  .encodeToString(proxy.getUserInfo().getBytes(StandardCharsets.UTF_8)));
    }
    return ProxySelector.of(
        new InetSocketAddress(proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort()));
  }

  private static URI url(Kubeconfig config, String what, String text) throws ApiException {
    ApiException broken =
        config.broken(what + " is not an http or https URL with a valid host; correct it");
    try {
      URI url = URI.create(text);
      if (url.getHost() == null || !List.of("http", "https").contains(url.getScheme())) {
        throw broken;
      }
      return url;
    } catch (IllegalArgumentException malformed) {
      throw broken;
    }
  }
}
