package io.nodeprime.admin.userdata;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.host.AtomicFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserdataIgnitionTest extends UserdataFixture {
  private static final String URL = "--install-url=https://example.com/nodeprime.tar.gz";
  private static final String SUM = "--install-sha256=" + "0".repeat(64);
  private static final String THEIRS =
      """
      {"ignition": {"version": "%s", "timeouts": {"httpTotal": 5}},
       "passwd": {"users": [{"name": "null", "gecos": "1", "system": false, "shell": null}]},
       "storage": {"files": [{"path": "/a", "mode": 384, "contents": {"source": "data:,é"}}]},
       "systemd": {"units": [{"name": "kubeadm.service", "enabled": true}]}}
      """;

  @Test
  void aMachineWithItsFilesRendersThePlanOfTheOriginalClass() throws IOException {
    Path source = classWithAnnotation("é + 100% #{{ a }}\\\\");

    for (Value file : Json.read(userdata("-c", source, "--ignition")).list("storage", "files")) {
      AtomicFiles.write(onMachine(file.string("path")), text(file));
    }

    assertThat(plan()).isEqualTo(plan("-c", source));
  }

  @Test
  void aDownloadAddsAUnitAndHoldsThatWaitForIt() {
    Value config = Json.read(userdata("-c", GPU, "--ignition", URL, SUM));

    assertThat(config.list("systemd", "units"))
        .singleElement()
        .extracting(unit -> unit.string("contents"))
        .asString()
        .contains("After=network-online.target", "ExecStart=/bin/sh /etc/nodeprime/install.sh");
    assertThat(config.list("storage", "files"))
        .filteredOn(file -> file.string("path").matches(".*(pending.conf|install.sh)"))
        .hasSize(6)
        .allSatisfy(
            file ->
                assertThat(text(file))
                    .contains("After=nodeprime-install.service")
                    .doesNotContain("cloud"));
  }

  @ParameterizedTest
  @CsvSource({
    "3.4.0, overwrite, true, enabled",
    "2.3.0, filesystem, root, enabled",
    "2.0.0, filesystem, root, enable"
  })
  void theirFieldsStayAndOursFollowTheirSpec(
      String version, String fileField, String value, String unitField) throws IOException {
    String theirs = THEIRS.formatted(version);

    String merged = userdata("-c", GPU, "--ignition", URL, SUM, "--merge", file(theirs));

    Value config = Json.read(merged);
    Value original = Json.read(theirs);
    assertThat(Json.compact(config))
        .contains(
            Json.compact(original.at("ignition")),
            "{\"name\":\"null\",\"gecos\":\"1\",\"system\":false,\"shell\":null}",
            Json.compact(original.list("storage", "files").get(0)),
            Json.compact(original.list("systemd", "units").get(0)));
    assertThat(config.list("storage", "files").get(1).map())
        .containsOnlyKeys("path", "mode", "contents", fileField);
    assertThat(config.list("storage", "files").get(1).string(fileField)).isEqualTo(value);
    assertThat(config.list("systemd", "units").get(1).string(unitField)).isEqualTo("true");
  }

  @Test
  void mergingAgainReplacesAllOurEntries() throws IOException {
    String theirs = THEIRS.formatted("3.0.0");
    String earlier = userdata("-c", GPU, "--ignition", URL, SUM, "--merge", file(theirs));

    assertThat(userdata("--name-only", "--class=a", "--ignition", "--merge", file(earlier)))
        .isEqualTo(userdata("--name-only", "--class=a", "--ignition", "--merge", file(theirs)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          'variant: flatcar'                                   | :1: this is Butane YAML
          '#cloud-config'                                      | :1: this is not Ignition JSON
          '{"ignition": {"version": "3.0.0"}, "a": "hunter2"'  | not valid JSON
          '{"ignitionVersion": 1}'                             | :1: an Ignition config is one object
          '{"ignition": {"version": "4.0.0"}}'                 | :1:26: ignition.version: nodeprime knows
          '{V, "storage": []}'                                 | storage: this is not an object
          '{V, "storage": {"files": {}}}'                      | storage.files: this is not a list
          '{V, "storage": {"files": [{"path": "/etc/nodeprime/class.yaml"}]}}' | :1:58: storage.files: this would overwrite
          '{V, "storage": {"links": [{"path": "/etc/nodeprime/install.sh"}]}}' | storage.links: this would overwrite
          '{V, "systemd": {"units": [{"name": "nodeprime-install.service"}]}}' | systemd.units: this would overwrite
          '{"ignition": {"version": "2.3.0", "config": {"replace": {"source": "s3://hunter2"}}}}' | would drop nodeprime's entries
          """)
  void aConfigThatWouldNotWorkIsRefused(String text, String message) throws IOException {
    Path theirs = file(text.replace("{V", "{\"ignition\": {\"version\": \"3.0.0\"}"));

    assertRefused(message, "-c", GPU, "--ignition", URL, SUM, "--merge", theirs);
  }

  @Test
  void cloudInitsOptionsAreNeitherTakenNorOffered() {
    assertRefused("does not read MIME", "-c", GPU, "--ignition", "--mime");
    assertRefused("--gzip is for cloud-init", "-c", GPU, "--ignition", "--gzip");
    assertRefused("of 600; put the class", "-c", GPU, "--ignition", "--max-bytes=600");
  }

  private static String text(Value file) {
    return URI.create(file.string("contents", "source")).getSchemeSpecificPart().substring(1);
  }
}
