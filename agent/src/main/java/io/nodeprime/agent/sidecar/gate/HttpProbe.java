package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.host.IoErrors;
import io.nodeprime.host.Redaction;
import io.nodeprime.model.Check;
import io.nodeprime.model.Durations;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;

/** Uses no proxy, follows no redirect, and never reads the body. */
final class HttpProbe implements Probe.Slow {
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final HttpRequest request;
  private final Duration limit;

  HttpProbe(Check.Http wanted, Duration limit) {
    this.limit = limit;
    request =
        HttpRequest.newBuilder(wanted.url())
            .timeout(limit)
            .header("User-Agent", "nodeprime")
            .build();
  }

  @Override
  public CheckResult check() throws InterruptedException {
    try {
      HttpResponse<InputStream> response =
          client.send(request, HttpResponse.BodyHandlers.ofInputStream());
      response.body().close();
      return response.statusCode() / 100 == 2
          ? CheckResult.PASSING
          : CheckResult.failing("it answered " + response.statusCode());
    } catch (HttpTimeoutException silent) {
      return CheckResult.failing("no answer within " + Durations.format(limit));
    } catch (ConnectException refused) {
      return CheckResult.failing("cannot connect; nothing listens there yet");
    } catch (IOException failure) {
      return CheckResult.failing(Redaction.of(IoErrors.describe(failure)));
    }
  }
}
