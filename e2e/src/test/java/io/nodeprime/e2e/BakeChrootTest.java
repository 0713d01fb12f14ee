package io.nodeprime.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What bake-chroot says of a wrong path. The boot tests bake real images with it. */
class BakeChrootTest {
  @Test
  void anImageThatIsNotMountedIsNamed(@TempDir Path root) {
    assertThat(refusal(root)).contains(root + " has no usr directory; mount");
  }

  @Test
  void aPackageThatIsNotBuiltIsNamed(@TempDir Path root) throws IOException {
    Files.createDirectory(root.resolve("usr"));

    assertThat(refusal(root)).contains("absent.deb: no such file", "scripts/package");
  }

  private static String refusal(Path root) {
    Path script = Tools.CHECKOUT.resolve("packaging/image/bake-chroot");
    Outcome outcome = Outcome.of(List.of(script, root, root.resolve("absent.deb")));
    assertThat(outcome.status()).isEqualTo(2);
    return outcome.err();
  }
}
