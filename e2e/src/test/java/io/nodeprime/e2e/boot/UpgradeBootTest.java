package io.nodeprime.e2e.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A package is installed over itself on a joined node, which takes the steps of an upgrade. */
@Tag("boot")
class UpgradeBootTest {
  /** rpm's options let it run on Debian, and replace a package of the same version. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      _amd64.deb    | dpkg -i $p                                                          | dpkg --purge nodeprime
      .x86_64.rpm   | rpm -U --nodeps --force $p                                          | rpm -e nodeprime
      -amd64.tar.gz | d=$(mktemp -d); tar -C $d -xf $p; $d/*/bin/nodeprime install -c /srv/gpu.yaml | nodeprime install --remove
      """)
  void theKubeletRunsOnAndItsNextStartHasTheSameArguments(
      String suffix, String install, String remove) throws IOException {
    try (GuestImage image = new GuestImage(GuestImage.DEBIAN_13, "container")) {
      image.add(Packages.endingIn(suffix), "/srv/nodeprime" + suffix);
      image.add(Tools.CHECKOUT.resolve("examples/gpu.yaml"), "/srv/gpu.yaml");
      if (!suffix.endsWith(".tar.gz")) {
        image.chroot("install -D /srv/gpu.yaml /etc/nodeprime/class.yaml").ok();
      }

      try (Container guest = Container.boot(image, PlatformImage.NO_USER_DATA.getBytes(UTF_8))) {
        guest.sh(
            "p=/srv/nodeprime"
                + suffix
                + "; "
                + install
                + "; systemctl daemon-reload; systemctl start kubelet");
        KubeletStart before = KubeletStart.of(guest);
        guest.await("systemctl is-active nodeprime");
        guest.sh("install -D /dev/null /etc/kubernetes/kubelet.conf");
        String kubelet = guest.pidOf("kubelet");

        guest.sh(
            "p=/srv/nodeprime"
                + suffix
                + "; "
                + install
                + "; systemctl daemon-reload; systemctl restart nodeprime");
        assertThat(guest.pidOf("kubelet")).isEqualTo(kubelet);
        assertThat(guest.sh("nodeprime render --dry-run -o json"))
            .contains("\"platform\": \"kubelet\"");
        assertThat(guest.sh("ls /usr/lib/nodeprime/lib/*.jar")).hasLineCount(1);

        // Even with a class that broke before any restart since the upgrade.
        guest.sh(
            "mkdir -p /etc/nodeprime/class.d; echo 'spec: [' >/etc/nodeprime/class.d/broken.yaml");
        guest.sh("rm /run/kubelet-starts; systemctl restart kubelet");
        assertThat(before.taints()).contains(TestMachine.STARTUP);
        assertThat(KubeletStart.of(guest)).isEqualTo(before);

        guest.sh(remove + "; systemctl daemon-reload");
        assertThat(guest.sh("find /usr /etc/systemd -name '*nodeprime*'")).isEmpty();
      }
    }
  }
}
