package io.nodeprime.admin.userdata;

import io.nodeprime.admin.userdata.Download.Provisioner;
import io.nodeprime.admin.userdata.Multipart.Boothook;
import io.nodeprime.agent.render.platform.KubeletSettingNames;
import io.nodeprime.document.MimePart;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.document.YamlWriter;
import io.nodeprime.host.Settings;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.SourceFile;
import io.nodeprime.source.Sources;
import io.nodeprime.source.pool.UserDataPart;
import io.nodeprime.template.Templates;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;

/** User data for cloud-init or Ignition that gives a machine its class. */
public final class UserData {

  /**
   * What a machine controller replaces in the plain text, such as MCM's bootstrap token. If a later
   * line holds only the name, it is a shell's here-document.
   */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?m)<<([A-Z][A-Z_]*)>>(?!(?s:.*)^[ \\t]*\\1$)");

  private static final Pattern FILLED_IN = Pattern.compile("\\$[{$]|\\{[{%#]|[^\\x00-\\x7e]");

  private final Map<String, String> files = new LinkedHashMap<>();
  private final Optional<String> namedUnit;
  private final Optional<Download> download;
  private final Templates templates;

  /**
   * Describes the user data.
   *
   * @param settings the machine's settings, its class's name among them
   * @param classText the class as native YAML, unless the image has it
   * @param download the package, unless the image has it
   */
  public UserData(
      Settings settings,
      Optional<String> classText,
      Optional<Download> download,
      Templates templates) {
    classText.ifPresent(text -> files.put(Sources.DEFAULT_FILE, text));
    files.put(Settings.USER_DATA_FILE, KubeletSettingNames.text(settings));
    this.namedUnit = KubeletSettingNames.unit(settings);
    this.download = download;
    this.templates = templates;
  }

  /**
   * A cloud-config, if theirs is blank or is one that can safely be edited. Otherwise, or if {@code
   * mime} asks for it, a MIME multipart.
   */
  public String forCloudInit(SourceFile theirs, boolean mime, Problems warnings)
      throws IOException {
    Additions additions = new Additions(files, script(Provisioner.CLOUD_INIT));
    Multipart multipart = new Multipart(theirs.name(), additions, warnings);
    if (theirs.text().isBlank()) {
      return mime ? multipart.of(List.of()) : CloudConfig.of(additions);
    }
    if (MimePart.looksLike(theirs.text())) {
      return multipart.addTo(theirs.text());
    }
    String type = MediaTypes.mediaType(theirs.text(), theirs.name());
    Optional<String> kept = Optional.of(theirs.text()).filter(text -> !Boothook.isOurs(text));
    if (MediaTypes.isCloudConfig(theirs.text())) {
      CloudConfig config = new CloudConfig(theirs.text(), theirs.name());
      config.requireYaml();
      config.checkBeside(additions, warnings);
      Optional<String> edited = mime ? Optional.empty() : config.with(additions);
      if (edited.isPresent()) {
        return edited.get().stripLeading();
      }
      kept = config.theirText();
    }
    return multipart.of(
        kept.map(text -> Multipart.part(type, text.stripLeading(), theirs.name())).stream()
            .toList());
  }

  /** A MIME multipart with a part for each of these NodeConfigs, as EKS's nodeadm reads them. */
  public String withNodeConfigs(List<Value> nodeConfigs, Problems warnings) throws IOException {
    return new Multipart("", new Additions(files, script(Provisioner.CLOUD_INIT)), warnings)
        .of(
            nodeConfigs.stream()
                .map(each -> Multipart.part(MediaTypes.NODE_CONFIG, YamlWriter.write(each), ""))
                .toList());
  }

  /**
   * Entries for the {@code files} of a Cluster API bootstrap template. clusterctl fills in what
   * looks like a variable, and cloud-init then runs Jinja, so such text goes in base64.
   */
  public String forClusterApi() {
    List<Value> entries = new ArrayList<>();
    files.forEach(
        (path, text) -> {
          Value.Mapping entry = Value.object("path", path);
          byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
          entries.add(
              FILLED_IN.matcher(text).find()
                  ? entry
                      .and("encoding", "base64")
                      .and("content", Base64.getEncoder().encodeToString(bytes))
                  : entry.and("content", text));
        });
    return YamlWriter.write(entries).indent(-2);
  }

  /** An Ignition config: theirs with our entries, or only ours if theirs is blank. */
  public String forIgnition(SourceFile theirs, Problems warnings) throws IOException {
    Map<String, String> all = new LinkedHashMap<>(files);
    if (download.isPresent()) {
      all.putAll(Download.ignitionHolds(namedUnit));
    }
    Ignition config = theirs.text().isBlank() ? Ignition.EMPTY : Ignition.read(theirs, warnings);
    return config.with(new Additions(all, script(Provisioner.IGNITION)));
  }

  private Optional<String> script(Provisioner provisioner) throws IOException {
    return download.isEmpty()
        ? Optional.empty()
        : Optional.of(download.get().script(templates, namedUnit, provisioner));
  }

  /** The bytes to hand to the cloud, if there are at most {@code limit}; 0 means no limit. */
  public static byte[] encode(String text, boolean gzip, int limit) throws IOException {
    byte[] plain = text.getBytes(StandardCharsets.UTF_8);
    if (!gzip) {
      requireFit(text, limit, Optional.of("add --gzip"));
      return plain;
    }
    Matcher placeholder = PLACEHOLDER.matcher(text);
    if (placeholder.find()) {
      throw new BadInputException(
          Location.of("--gzip"),
          "the machine controller could not find %s inside gzip; leave --gzip out"
              .formatted(placeholder.group()));
    }
    byte[] packed = gzip(plain);
    if (limit > 0 && packed.length > limit) {
      throw tooLong(packed.length, limit, "");
    }
    return packed;
  }

  /**
   * Refuses text of over {@code limit} bytes, and offers this way to gzip it if that would help.
   */
  public static void requireFit(String text, int limit, Optional<String> wayToGzip)
      throws IOException {
    byte[] plain = text.getBytes(StandardCharsets.UTF_8);
    if (limit > 0 && plain.length > limit) {
      int packed = gzip(plain).length;
      boolean helps = packed <= limit && !PLACEHOLDER.matcher(text).find();
      String offer = wayToGzip.map(way -> way + " (" + packed + " bytes), ").orElse("");
      throw tooLong(plain.length, limit, helps ? offer : "");
    }
  }

  private static BadInputException tooLong(int bytes, int limit, String offer) {
    return new BadInputException(
        Location.of("user data"),
        "its %d bytes are over the limit of %d; %s".formatted(bytes, limit, offer)
            + "put the class into the image and use --name-only, or raise --max-bytes if your"
            + " cloud takes more");
  }

  /** Decodes a user's data. A carriage return inside a line would silently become a line end. */
  public static SourceFile decode(String name, byte[] given) {
    byte[] bytes = UserDataPart.gunzip(name, given);
    String text = YamlReader.decode(name, bytes);
    String raw = new String(bytes, StandardCharsets.ISO_8859_1).replace("\r\n", "\n");
    int at = raw.indexOf('\r');
    boolean wide = raw.indexOf('\0') >= 0;
    if (at >= 0 && raw.contains("\n") && !wide && !MediaTypes.isCloudConfig(text)) {
      throw new BadInputException(
          new Location(name, raw.substring(0, at).split("\n", -1).length, 0),
          "this line holds a carriage return, which would become a line end; write it as \\r");
    }
    return new SourceFile(name, text);
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }
}
