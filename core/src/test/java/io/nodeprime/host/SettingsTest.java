package io.nodeprime.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @TempDir Path directory;

  @Test
  void theEnvironmentBeatsDropInsWhichBeatTheFile() throws IOException {
    Root root = new Root(directory);
    AtomicFiles.write(
        root.resolve(Settings.FILE),
        "NODEPRIME_A=file\nNODEPRIME_B=file\nNODEPRIME_C=file\nNODEPRIME_D=file\nOTHER=1\n");
    AtomicFiles.write(root.resolve(Settings.DIRECTORY + "/20.env"), "NODEPRIME_B='second one'");
    AtomicFiles.write(root.resolve(Settings.DIRECTORY + "/10.env"), "NODEPRIME_B=1\nNODEPRIME_D=");
    AtomicFiles.write(root.resolve(Settings.DIRECTORY + "/30.env.bak"), "NODEPRIME_A=old");

    Settings settings = Settings.read(root, Map.of("NODEPRIME_C", "process", "HOME", "/root"));

    assertThat(settings.get("NODEPRIME_A")).contains("file");
    assertThat(settings.get("NODEPRIME_B")).contains("second one");
    assertThat(settings.get("NODEPRIME_C")).contains("process");
    assertThat(settings.get("NODEPRIME_D")).isEmpty();
    assertThat(settings.values()).doesNotContainKeys("OTHER", "HOME");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileSavedOnWindowsOrWrittenForAShellReadsLikeACleanOne(String charset) throws IOException {
    Root root = new Root(directory);
    Files.createDirectories(root.resolve(Settings.DIRECTORY));
    Files.writeString(
        root.resolve(Settings.FILE),
        "\ufeffexport NODEPRIME_CLASS=\"gpu\"\r\n# NODEPRIME_CLASS=old\r\n",
        Charset.forName(charset));

    assertThat(Settings.read(root, Map.of()).get(Settings.CLASS)).contains("gpu");
  }

  @Test
  void aCommentInALegacyCodePageChangesNothing() throws IOException {
    Root root = new Root(directory);
    Files.createDirectories(root.resolve(Settings.DIRECTORY));
    Files.writeString(
        root.resolve(Settings.FILE), "# café\nNODEPRIME_CLASS=gpu\n", StandardCharsets.ISO_8859_1);

    assertThat(Settings.read(root, Map.of()).get(Settings.CLASS)).contains("gpu");
  }
}
