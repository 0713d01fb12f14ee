package io.nodeprime.login;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The certificate authorities that this machine trusts, as the kubelet and curl do. A package's
 * Java knows only those of the machine that built it.
 */
final class MachineAuthorities {
  /** Debian's, Red Hat's, SUSE's and macOS's. */
  private static final List<String> BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  private MachineAuthorities() {}

  /** Empty if the machine has no bundle. */
  static Optional<String> pem() throws IOException {
    Optional<Path> bundle =
        Stream.concat(Stream.ofNullable(System.getenv("SSL_CERT_FILE")), BUNDLES.stream())
            .map(Path::of)
            .filter(Files::isRegularFile)
            .findFirst();
    return bundle.isEmpty()
        ? Optional.empty()
        : Optional.of(Files.readString(bundle.get(), StandardCharsets.ISO_8859_1));
  }
}
