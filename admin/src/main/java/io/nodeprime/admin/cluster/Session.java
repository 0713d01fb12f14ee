package io.nodeprime.admin.cluster;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.TokenRefreshInterceptor;
import io.nodeprime.login.ApiException;
import io.nodeprime.login.Credential;
import io.nodeprime.login.Endpoint;
import io.nodeprime.login.Kubeconfig;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends fabric8's requests with our login. The credential is read again once it has expired, and
 * after a 401. Each credential gets connections of its own, since a connection keeps the client
 * certificate with which it was opened.
 */
final class Session implements HttpClient.Factory {
  private final AdminLogin login;
  private final URI server;
  private Kubeconfig config;
  private Connection connection;
  private boolean rejected;

  /** Logs in at once, so that a plugin prompts before the command prints anything. */
  Session(AdminLogin login) throws ApiException, InterruptedException {
    this.login = login;
    config = login.read(login.context());
    connection = new Connection(config);
    server = connection.endpoint.server();
  }

  String context() {
    return config.context();
  }

  URI server() {
    return server;
  }

  @Override
  public HttpClient.Builder newBuilder() {
    return new Builder(this);
  }

  @Override
  public HttpClient.Builder newBuilder(Config settings) {
    // This replaces fabric8's own renewal, which would read the kubeconfig in its own way.
    return HttpClient.Factory.super
        .newBuilder(settings)
        .addOrReplaceInterceptor(TokenRefreshInterceptor.NAME, new RetryOnceIfUnauthorized());
  }

  private synchronized void reject() {
    rejected = true;
  }

  private synchronized Connection connection() throws ApiException, InterruptedException {
    if (rejected || Instant.now().isAfter(connection.expires)) {
      if (config.hasChanged()) {
        // A "kubectl config use-context" in another window must not move a running command.
        Kubeconfig changed = login.read(Optional.of(config.context()));
        if (!changed.server().equals(config.server())) {
          throw changed.broken(
              "the context now names another server; check it, and run this again");
        }
        config = changed;
      }
      connection = new Connection(config);
      rejected = false;
    }
    return connection;
  }

  /** One credential and its HTTP client. The JDK ends the client's threads once it is unused. */
  private static final class Connection {
    private final Map<String, List<String>> impersonation;
    private final Instant expires;
    private final Endpoint endpoint;
    private final StandardHttpClient<?, ?, ?> client;

    Connection(Kubeconfig config) throws ApiException, InterruptedException {
      impersonation = config.impersonation();
      Credential credential = config.attendedCredential();
      expires = credential.expires();
      endpoint = new Endpoint(config, credential);
      HttpClient.Factory jdk =
          new JdkHttpClientFactory() {
            @Override
            protected java.net.http.HttpClient.Builder createNewHttpClientBuilder() {
              return endpoint.clients();
            }
          };
      client = (StandardHttpClient<?, ?, ?>) jdk.newBuilder().build();
    }

    CompletableFuture<HttpResponse<AsyncBody>> send(
        StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
      StandardHttpRequest.Builder signed = request.newBuilder();
      endpoint.headers().forEach(signed::setHeader);
      impersonation.forEach((name, values) -> values.forEach(value -> signed.header(name, value)));
      return client
          .consumeBytesDirect(signed.build(), consumer)
          .thenApply(Connection::pastTheProxy);
    }

    /** A refused tunnel's response has no body, on which fabric8 would fail with no explanation. */
    private static HttpResponse<AsyncBody> pastTheProxy(HttpResponse<AsyncBody> response) {
      if (response.code() == HttpURLConnection.HTTP_PROXY_AUTH) {
        throw new KubernetesClientException(Endpoint.PROXY_REFUSED);
      }
      return response;
    }
  }

  private final class RetryOnceIfUnauthorized implements Interceptor {
    @Override
    public CompletableFuture<Boolean> afterFailure(
        BasicBuilder request, HttpResponse<?> response, RequestTags tags) {
      boolean unauthorized = response.code() == HttpURLConnection.HTTP_UNAUTHORIZED;
      if (unauthorized) {
        reject();
      }
      return CompletableFuture.completedFuture(unauthorized);
    }
  }

  private static final class Builder extends StandardHttpClientBuilder<Client, Session, Builder> {
    Builder(Session session) {
      super(session);
    }

    @Override
    public Client build() {
      return new Client(this, clientFactory);
    }

    @Override
    protected Builder newInstance(Session session) {
      return new Builder(session);
    }
  }

  /** fabric8's retries and time limits, around whichever connection is current. */
  private static final class Client extends StandardHttpClient<Client, Session, Session.Builder> {
    private final Session session;

    Client(Session.Builder builder, Session session) {
      super(builder, new AtomicBoolean());
      this.session = session;
    }

    @Override
    public CompletableFuture<HttpResponse<AsyncBody>> consumeBytesDirect(
        StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
      try {
        return session.connection().send(request, consumer);
      } catch (ApiException | InterruptedException failure) {
        // fabric8 would retry an IOException, and so run a failing plugin again and again.
        return CompletableFuture.failedFuture(
            new KubernetesClientException("cannot renew the credential", failure));
      }
    }

    @Override
    public CompletableFuture<WebSocketResponse> buildWebSocketDirect(
        StandardWebSocketBuilder request, WebSocket.Listener listener) {
      throw new UnsupportedOperationException("the admin commands poll, and never watch");
    }

    @Override
    protected void doClose() {}
  }
}
