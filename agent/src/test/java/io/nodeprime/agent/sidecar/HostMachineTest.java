package io.nodeprime.agent.sidecar;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.render.ClassInput;
import io.nodeprime.agent.render.platform.Layout;
import io.nodeprime.host.Clock;
import io.nodeprime.host.ManualClock;
import io.nodeprime.host.Settings;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Taint;
import io.nodeprime.source.Reading;
import io.nodeprime.source.Sources;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostMachineTest {
  @TempDir Path directory;

  @Test
  void theIdentityAndTheEnvironmentAreTheKubelets() throws IOException {
    Layout layout =
        Layout.of("eks-al2023", directory)
            .with(
                "/etc/systemd/system/kubelet.service.d/proxy.conf",
                "[Service]\nEnvironment=HTTPS_PROXY=unit AWS_PROFILE=unit PATH=/opt/bin\n");
    Machine machine =
        machine(layout, Map.of("HTTPS_PROXY", "own", "PATH", "/bin", "NOTIFY_SOCKET", "x"));

    Machine.Identity identity = machine.identity(machine.readClass());

    assertThat(identity.nodeName()).isEqualTo("i-0123456789abcdef0");
    assertThat(identity.login().kubeconfig())
        .isEqualTo(directory.resolve("var/lib/kubelet/kubeconfig"));
    assertThat(identity.login().environment())
        .containsAllEntriesOf(
            Map.of(
                "HTTPS_PROXY", "own", "AWS_PROFILE", "unit", "PATH", "/opt/bin", "HOME", "/root"))
        .doesNotContainKey("NOTIFY_SOCKET");
    assertThat(identity.toString()).doesNotContain("AWS_PROFILE");
    assertThat(Provenance.Entry.keysOf(machine.hostFlags().keySet(), Provenance.Kind.TAINT))
        .containsExactly("example.com/pool:NoSchedule", "karpenter.sh/unregistered:NoExecute");
  }

  @Test
  void withSeveralClassesItWaitsUntilTheHostHasWrittenItsUnit() throws Exception {
    String path = "/etc/systemd/system/kubelet.service";
    Layout layout =
        Layout.of("gardener", directory)
            .with("/etc/nodeprime/class.d/a.yaml", Reading.document("cpu", "{}"));
    String unit = layout.read(path);
    layout.without(path);
    Clock clock =
        new ManualClock() {
          @Override
          public boolean await(Semaphore signal, Duration until) throws InterruptedException {
            try {
              if (until.toSeconds() == 30) {
                layout.with(path, unit);
              }
            } catch (IOException failure) {
              throw new UncheckedIOException(failure);
            }
            return super.await(signal, until);
          }
        };
    StringWriter log = new StringWriter();
    Machine machine = machine(layout, Map.of());

    Agent unused = new Agent(machine, clock, Map.of(), new PrintWriter(log));

    assertThat(clock.uptime()).isEqualTo(Duration.ofSeconds(30));
    assertThat(log.toString().lines()).singleElement().asString().contains("pool label");
    assertThat(machine.readClass().name()).isEqualTo("gpu");
  }

  @Test
  void onAJoinedNodeItStartsWithTheLastGoodClassAndReportsTheFaultOnce() throws IOException {
    Layout layout = Layout.of("eks-al2023", directory);
    layout.render();
    layout.edit(Layout.CLASS_FILE, "NoSchedule", "Never").render();

    LocalClass local = new LocalClass(machine(layout, Map.of()));

    assertThat(local.current().taints())
        .containsExactly(Taint.parse("nvidia.com/gpu=present:NoSchedule"));
    assertThat(local.warnings())
        .singleElement()
        .asString()
        .contains("keeping the last good class", "Never");
  }

  private static Machine machine(Layout layout, Map<String, String> environment) {
    Sources sources = Sources.defaults(layout.root());
    return new HostMachine(
        new ClassInput(layout.root(), sources::read, Optional::empty, Optional.empty(), true),
        sources.paths(),
        new Settings(Map.of()),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        environment,
        new PrintWriter(new StringWriter()));
  }
}
