package io.nodeprime.admin.userdata;

import io.nodeprime.agent.install.Image;
import io.nodeprime.agent.render.platform.PlainKubelet;
import io.nodeprime.agent.render.platform.Platforms;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A package that a machine without nodeprime fetches and installs as it boots. */
public record Download(String url, String sha256) {

  /** The program that reads user data, as far as the download script must know it. */
  enum Provisioner {
    CLOUD_INIT(
        "cloud-config.target",
        "/var/log/cloud-init-output.log",
        "/var/lib/cloud/instance/nodeprime-installed"),
    IGNITION(
        Ignition.INSTALLER, "journalctl -u " + Ignition.INSTALLER, "/var/lib/nodeprime-installed");

    /** The unit that is reached once the script has run. */
    final String unit;

    /** Where the script's output is. */
    final String log;

    /** The file in which the script notes its success. */
    final String marker;

    Provisioner(String unit, String log, String marker) {
      this.unit = unit;
      this.log = log;
      this.marker = marker;
    }
  }

  private static final List<String> FORMATS = List.of("deb", "rpm", "tar.gz");

  public Download {
    sha256 = sha256.toLowerCase(Locale.ROOT);
    if (!sha256.matches("[0-9a-f]{64}")) {
      throw new BadInputException(
          Location.of("--install-sha256"),
          "this is not 64 hexadecimal digits; copy the package's sum from SHA256SUMS");
    }
    format(url);
  }

  /** The shell commands that hold the kubelet, install the package and let the kubelet go. */
  String script(Templates templates, Optional<String> namedUnit, Provisioner provisioner)
      throws IOException {
    String unit = namedUnit.orElse(PlainKubelet.UNIT);
    return templates.fill(
        "userdata-install.sh.ftl",
        Map.ofEntries(
            Map.entry("url", quoted(url)),
            Map.entry("sha256", sha256),
            Map.entry("format", format(url)),
            Map.entry("hold", Image.DOWNLOAD_HOLD),
            Map.entry("holdText", holdText(provisioner)),
            Map.entry("units", held(namedUnit).stream().map(Download::quoted).toList()),
            Map.entry("namedUnit", namedUnit.isPresent()),
            Map.entry("kubeletUnit", quoted(unit)),
            Map.entry("ordinaryUnit", unit.equals(PlainKubelet.UNIT)),
            Map.entry("marker", provisioner.marker)));
  }

  /**
   * The drop-ins that keep the kubelet from starting, by path. Ignition must write them itself,
   * since the script may run after the kubelet has started.
   */
  static Map<String, String> ignitionHolds(Optional<String> namedUnit) {
    Map<String, String> files = new LinkedHashMap<>();
    for (String unit : held(namedUnit)) {
      files.put(
          "/etc/systemd/system/" + unit + ".d/" + Image.DOWNLOAD_HOLD,
          holdText(Provisioner.IGNITION));
    }
    return files;
  }

  /** Every unit that may run the kubelet, unless the user names one. */
  private static List<String> held(Optional<String> namedUnit) {
    return namedUnit.map(List::of).orElse(Platforms.UNITS);
  }

  private static String holdText(Provisioner provisioner) {
    return """
        [Unit]
        After=%s
        [Service]
        ExecStartPre=/bin/sh -c 'echo "nodeprime is not installed; see %s"; exit 1'
        """
        .formatted(provisioner.unit, provisioner.log);
  }

  private static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }

  /** The messages never repeat the URL, which may hold a credential. */
  private static String format(String url) {
    URI uri;
    try {
      uri = new URI(url);
    } catch (URISyntaxException e) {
      throw badUrl(e.getReason() + " at index " + e.getIndex() + "; percent-encode it");
    }
    if (!url.matches("(?i)https?://.*") || uri.getRawAuthority() == null) {
      throw badUrl("this is not a web address; start it with https:// or http:// and a host");
    }
    if (uri.getRawAuthority().contains("@")) {
      throw badUrl("anything on the machine can read user data; leave the user and password out");
    }
    String path = Objects.requireNonNullElse(uri.getPath(), "");
    return FORMATS.stream()
        .filter(format -> path.endsWith("." + format))
        .findFirst()
        .orElseThrow(() -> badUrl("the kind of package is unclear; name a .deb, .rpm or .tar.gz"));
  }

  private static BadInputException badUrl(String message) {
    return new BadInputException(Location.of("--install-url"), message);
  }
}
