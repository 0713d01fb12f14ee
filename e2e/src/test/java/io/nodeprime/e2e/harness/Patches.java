package io.nodeprime.e2e.harness;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Single PATCH requests, without the read that fabric8's own would make first. */
public final class Patches {
  public static final String MERGE = "application/merge-patch+json";
  public static final String STRATEGIC = "application/strategic-merge-patch+json";

  private Patches() {}

  /** Sends a patch and returns the answer, whatever its status. */
  public static HttpResponse<String> send(
      KubernetesClient client, String path, String type, String body, Map<String, String> headers) {
    HttpRequest.Builder request =
        client
            .getHttpClient()
            .newHttpRequestBuilder()
            .uri(client.getMasterUrl() + path.substring(1))
            .patch(type, body);
    headers.forEach(request::header);
    return client.getHttpClient().sendAsync(request.build(), String.class).join();
  }

  /** Sends a strategic merge patch that must succeed. */
  public static void strategic(KubernetesClient client, String path, String body) {
    HttpResponse<String> response = send(client, path, STRATEGIC, body, Map.of());
    if (!response.isSuccessful()) {
      throw new KubernetesClientException(response.body(), response.code(), null);
    }
  }

  /** Changes a Node's taints as a careful controller does: on a fresh read, until it takes. */
  public static void editTaints(KubernetesClient client, String name, Consumer<List<Taint>> edit) {
    Wait.patiently()
        .ignoreExceptionsMatching(
            e -> e instanceof KubernetesClientException k && k.getCode() == 409)
        .until(
            () -> {
              Node node = client.nodes().withName(name).require();
              edit.accept(node.getSpec().getTaints());
              return client.nodes().resource(node).update() != null;
            });
  }
}
