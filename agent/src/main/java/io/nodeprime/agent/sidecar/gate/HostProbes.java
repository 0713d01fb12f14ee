package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.host.IoErrors;
import io.nodeprime.host.Redaction;
import io.nodeprime.host.Root;
import io.nodeprime.host.Subprocess;
import io.nodeprime.host.Subprocess.ProcessResult;
import io.nodeprime.login.Tls;
import io.nodeprime.model.Check;
import io.nodeprime.model.Durations;
import io.nodeprime.model.Gate;
import io.nodeprime.model.node.GateStatus;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The checks that read or run something on the machine. */
final class HostProbes {
  private HostProbes() {}

  /** For a gate that {@link Gate#isLocal looks at the machine}. */
  static Probe.Slow of(Gate gate, Root root) {
    Duration limit = gate.checkTimeout();
    if (gate.check() instanceof Check.File file) {
      boolean moved = file.path().matches("/(etc|run|var)/.*");
      return new FileProbe((moved ? root : Root.SYSTEM).resolve(file.path()));
    } else if (gate.check() instanceof Check.SystemdUnit unit) {
      return new SystemdUnitProbe(unit, limit);
    } else if (gate.check() instanceof Check.Exec exec) {
      return new ExecProbe(exec, limit, gate.showOutput());
    } else if (gate.check() instanceof Check.Http http) {
      return new HttpProbe(http, limit);
    }
    throw new IllegalArgumentException(gate.check().title() + " does not look at the machine");
  }

  record FileProbe(Path path) implements Probe.Slow {
    @Override
    public CheckResult check() {
      return Files.exists(path) ? CheckResult.PASSING : CheckResult.failing("it does not exist");
    }
  }

  record SystemdUnitProbe(Check.SystemdUnit wanted, Duration limit) implements Probe.Slow {
    @Override
    public CheckResult check() throws InterruptedException {
      try {
        ProcessResult result =
            Subprocess.run(List.of("systemctl", "is-active", "--", wanted.name()), Map.of(), limit);
        if (result.status() == 0) {
          return CheckResult.PASSING;
        }
        return result.out().isBlank()
            ? CheckResult.blind("systemctl failed: " + Redaction.of(result.lastLine()))
            : CheckResult.failing(
                "it is " + Redaction.of(result.out()) + "; see systemctl status " + wanted.name());
      } catch (IOException failure) {
        return CheckResult.blind("systemctl: " + IoErrors.describe(failure));
      }
    }
  }

  static final class ExecProbe implements Probe.Slow {
    private final Check.Exec wanted;
    private final Duration limit;
    private final String beforeOutput;
    private Subprocess.@Nullable TimedOut hung;

    ExecProbe(Check.Exec wanted, Duration limit, boolean showOutput) {
      this.wanted = wanted;
      beforeOutput = showOutput ? ": " : GateStatus.OUTPUT;
      this.limit = limit;
    }

    @Override
    public CheckResult check() throws InterruptedException {
      if (hung != null && hung.isStillRunning()) {
        return CheckResult.failing("it is stuck in the kernel and survives SIGKILL; see dmesg");
      }
      try {
        ProcessResult result = Subprocess.runAsGroup(wanted.command(), limit);
        // If the program cannot be found, the error quotes the whole first word.
        String said =
            Redaction.of(result.lastLine().replace(wanted.command().get(0), wanted.program()));
        return result.status() == 0
            ? CheckResult.PASSING
            : CheckResult.failing(
                "it exited with status "
                    + result.status()
                    + (said.isEmpty() ? "" : beforeOutput + said));
      } catch (IOException failure) {
        hung = failure instanceof Subprocess.TimedOut timedOut ? timedOut : null;
        // A command that hangs has failed. One for which no process could be made has not run.
        String cause = IoErrors.describe(failure);
        return hung != null ? CheckResult.failing(cause) : CheckResult.blind(cause);
      }
    }
  }

  /** Uses no proxy, follows no redirect, and never reads the body. */
  static final class HttpProbe implements Probe.Slow {
    private final HttpRequest request;
    private final Duration limit;
    private @Nullable HttpClient client;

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
            client().send(request, HttpResponse.BodyHandlers.ofInputStream());
        response.body().close();
        return response.statusCode() / 100 == 2
            ? CheckResult.PASSING
            : CheckResult.failing("it answered " + response.statusCode());
      } catch (HttpTimeoutException silent) {
        return CheckResult.failing("no answer within " + Durations.format(limit));
      } catch (ConnectException refused) {
        return CheckResult.failing("cannot connect; nothing listens there yet");
      } catch (IOException failure) {
        String cause = Redaction.of(IoErrors.describe(failure));
        for (Throwable step = failure; step != null; step = step.getCause()) {
          if (step instanceof CertificateException) {
            return CheckResult.failing(
                "this machine does not trust its certificate; correct it, or add its authority and restart nodeprime: "
                    + cause);
          }
        }
        return CheckResult.failing(cause);
      }
    }

    private HttpClient client() throws IOException {
      if (client == null) {
        HttpClient.Builder builder =
            HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY);
        if ("https".equalsIgnoreCase(request.uri().getScheme())) {
          builder.sslContext(Tls.ofMachine());
        }
        client = builder.build();
      }
      return client;
    }
  }
}
