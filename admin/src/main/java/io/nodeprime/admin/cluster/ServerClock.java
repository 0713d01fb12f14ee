package io.nodeprime.admin.cluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** The API server's clock, which all who read a waiver agree on. */
public final class ServerClock {
  private ServerClock() {}

  /** To the second. Every answer has a Date header, even a refusal. */
  public static Instant now(KubernetesClient client) {
    HttpClient http = client.getHttpClient();
    HttpRequest request =
        http.newHttpRequestBuilder()
            .uri(client.getMasterUrl() + "version")
            .timeout(client.getConfiguration().getRequestTimeout(), TimeUnit.MILLISECONDS)
            .build();
    try {
      String date = http.sendAsync(request, String.class).join().header("Date");
      return DateTimeFormatter.RFC_1123_DATE_TIME.parse(String.valueOf(date), Instant::from);
    } catch (CompletionException failure) {
      throw new KubernetesClientException("cannot ask for the time", failure.getCause());
    } catch (DateTimeParseException noDate) {
      throw new KubernetesClientException(
          "its answer has no Date header; check the server in the kubeconfig, and any proxy");
    }
  }
}
