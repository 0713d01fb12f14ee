package io.nodeprime.login;

import io.nodeprime.document.Json;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.Root;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The part of {@code FuzzTargets} that needs this package. It runs no plugin and opens no socket.
 */
public final class KubeconfigFuzz {
  private KubeconfigFuzz() {}

  public static void read(Path file, String text) throws IOException, InterruptedException {
    Files.writeString(file, text);
    Map<String, String> environment =
        Map.of(
            "HTTPS_PROXY", "p", "NO_PROXY", text.lines().findFirst().orElse("").replace("#", ""));
    try {
      Kubeconfig config = new Kubeconfig(new Login(file, environment), new Root(file.getParent()));
      for (String server :
          List.of("https://api.test", "https://192.0.2.7:6443", "https://[2001:db8::1]")) {
        config.proxy(URI.create(server));
      }
      config.server();
      String parsed = Json.compact(YamlReader.parse("", text));
      if (!parsed.matches(
          "(?s).*\"(exec|tokenFile|client-certificate|client-key|certificate-authority)\".*")) {
        Tls.context(config, config.credential());
      }
    } catch (ApiException refused) {
      // A clear refusal is a right answer.
    }
  }
}
