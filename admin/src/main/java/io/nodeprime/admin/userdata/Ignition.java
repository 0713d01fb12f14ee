package io.nodeprime.admin.userdata;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.document.Value.Sequence;
import io.nodeprime.document.YamlReader;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.SourceFile;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * An Ignition config of spec 2 or 3. JSON has no comments, so each file and unit of ours starts
 * with {@link Additions#SIGNATURE}.
 */
final class Ignition {
  /** The unit that runs the download script. */
  static final String INSTALLER = "nodeprime-install.service";

  /** The oldest spec 3, which every later Ignition reads. */
  static final Ignition EMPTY =
      new Ignition(Value.object("ignition", Value.object("version", "3.0.0")));

  private static final String SCRIPT = "/etc/nodeprime/install.sh";
  private static final String INSTALLER_TEXT =
      """
      [Unit]
      Description=Download and install nodeprime
      Wants=network-online.target
      After=network-online.target
      [Service]
      Type=oneshot
      RemainAfterExit=yes
      ExecStart=/bin/sh %s
      [Install]
      WantedBy=multi-user.target
      """
          .formatted(SCRIPT);

  private final Mapping config;
  private final String version;

  private Ignition(Mapping config) {
    this.config = config;
    this.version = config.string("ignition", "version");
  }

  static boolean looksLike(String text) {
    return text.stripLeading().startsWith("{") && text.contains("\"ignition\"");
  }

  static boolean isButane(String text) {
    return Pattern.compile("(?m)^variant *:").matcher(text).find();
  }

  static Ignition read(SourceFile file, Problems warnings) {
    Location start = new Location(file.name(), 1, 0);
    if (!file.text().stripLeading().startsWith("{")) {
      throw new BadInputException(
          start,
          isButane(file.text())
              ? "this is Butane YAML, which Ignition does not read; turn it into JSON with butane"
              : "this is not Ignition JSON; if it is for cloud-init, leave --ignition out");
    }
    List<Value> documents = YamlReader.parse(file.name(), file.text(), warnings);
    if (documents.size() != 1
        || !(documents.get(0) instanceof Mapping config)
        || !config.has("ignition", "version")) {
      throw new BadInputException(
          start,
          "an Ignition config is one object that names its spec; start it as in"
              + " {\"ignition\": {\"version\": \"3.0.0\"}}");
    }
    if (!config.string("ignition", "version").matches("[23]\\.\\d+\\.\\d+(-experimental)?")) {
      throw new BadInputException(
          config.at("ignition", "version").location(),
          "ignition.version",
          "nodeprime knows specs 2 and 3; write a version such as 3.0.0");
    }
    if (!config.string("ignition", "config", "replace", "source").isEmpty()) {
      throw new BadInputException(
          config.at("ignition", "config", "replace").location(),
          "ignition.config.replace",
          "Ignition would drop nodeprime's entries for that config; merge into that one instead");
    }
    return new Ignition(config);
  }

  /** The JSON of this config, with these additions in place of any earlier ones. */
  String with(Additions additions) {
    Map<String, String> texts = new LinkedHashMap<>(additions.files());
    additions.script().ifPresent(script -> texts.put(SCRIPT, script));
    for (String list : List.of("files", "links", "directories")) {
      for (Value entry : theirs("storage", list)) {
        String path = entry.string("path");
        if (texts.containsKey(path) && entry.textAt("filesystem").orElse("root").equals("root")) {
          throw new BadInputException(entry.location(), "storage." + list, Additions.clash(path));
        }
      }
    }
    List<Value> files = theirs("storage", "files");
    texts.forEach((path, text) -> files.add(file(path, text)));
    List<Value> units = theirs("systemd", "units");
    if (additions.script().isPresent()) {
      for (Value unit : units) {
        if (unit.string("name").equals(INSTALLER)) {
          throw new BadInputException(unit.location(), "systemd.units", Additions.clash(INSTALLER));
        }
      }
      units.add(
          Value.object("name", INSTALLER)
              .and(version.startsWith("2.0.") ? "enable" : "enabled", true)
              .and("contents", Additions.SIGNATURE + INSTALLER_TEXT));
    }
    Mapping merged = withList(config, "storage", "files", files);
    return Json.pretty(withList(merged, "systemd", "units", units)) + "\n";
  }

  /** Spec 2 must be told the file system. Spec 3 stops the boot at a file that exists. */
  private Value file(String path, String text) {
    Mapping file =
        Value.object("path", path)
            .and("mode", 0644)
            .and("contents", Value.object("source", dataUrl(Additions.SIGNATURE + text)));
    return version.startsWith("2.") ? file.and("filesystem", "root") : file.and("overwrite", true);
  }

  private static String dataUrl(String text) {
    return "data:," + URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }

  /** A copy of a list, without the entries of an earlier merge. */
  private List<Value> theirs(String section, String list) {
    if (config.has(section) && !(config.at(section) instanceof Mapping)) {
      throw new BadInputException(
          config.at(section).location(), section, "this is not an object; put it in { }");
    }
    if (config.has(section, list) && !(config.at(section, list) instanceof Sequence)) {
      throw new BadInputException(
          config.at(section, list).location(),
          section + "." + list,
          "this is not a list; put it in [ ]");
    }
    List<Value> entries = new ArrayList<>(config.list(section, list));
    entries.removeIf(
        entry ->
            entry.string("contents").startsWith(Additions.SIGNATURE)
                || entry.string("contents", "source").startsWith(dataUrl(Additions.SIGNATURE)));
    return entries;
  }

  private static Mapping withList(Mapping config, String section, String list, List<Value> items) {
    if (items.isEmpty() && !config.has(section, list)) {
      return config;
    }
    Mapping old = config.at(section) instanceof Mapping mapping ? mapping : Mapping.EMPTY;
    return config.and(section, old.and(list, items));
  }
}
