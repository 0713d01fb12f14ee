package io.nodeprime.agent.sidecar.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodeprime.agent.sidecar.client.Transport.Observer;
import io.nodeprime.host.Root;
import io.nodeprime.login.Kubeconfig;
import io.nodeprime.login.Login;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransportTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://me:secret@127.0.0.1:1",
        "HTTPS://127.0.0.1:1",
        "socks5://me:secret@127.0.0.1:1"
      })
  void aProxyThatIsNotPlainHttpIsRefusedBeforeAnythingIsSent(String proxy) throws Exception {
    String text =
        """
        current-context: c
        contexts: [{name: c, context: {cluster: c, user: u}}]
        clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1', proxy-url: '%s'}}]
        users: [{name: u, user: {}}]
        """;
    Path file = Files.writeString(directory.resolve("config"), text.formatted(proxy));
    Kubeconfig config = new Kubeconfig(new Login(file, Map.of()), Root.SYSTEM);

    assertThatThrownBy(() -> new Transport(config, config.credential(), new Observer(() -> {})))
        .hasMessageContaining("only an http:// proxy")
        .hasMessageNotContaining("secret");
  }
}
