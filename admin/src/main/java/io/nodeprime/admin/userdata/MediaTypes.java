package io.nodeprime.admin.userdata;

import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Tells the kinds of user data apart by their first line, as cloud-init does. */
final class MediaTypes {
  static final String ARCHIVE = "text/cloud-config-archive";
  static final String BOOTHOOK = "text/cloud-boothook";
  static final String CLOUD_CONFIG = "text/cloud-config";
  static final String INCLUDE = "text/x-include-url";
  static final String INCLUDE_ONCE = "text/x-include-once-url";
  static final String NODE_CONFIG = "application/node.eks.aws";
  private static final String JINJA = "text/jinja2";

  /** INCLUSION_TYPES_MAP of cloudinit/handlers/__init__.py, with the longer of two starts first. */
  private static final List<Map.Entry<String, String>> STARTS =
      List.of(
          Map.entry("## template: jinja", JINJA),
          Map.entry("#cloud-config-archive", ARCHIVE),
          Map.entry("#cloud-config-jsonp", "text/cloud-config-jsonp"),
          Map.entry(CloudConfig.HEADER, CLOUD_CONFIG),
          Map.entry("#cloud-boothook", BOOTHOOK),
          Map.entry("#include-once", INCLUDE_ONCE),
          Map.entry("#include", INCLUDE),
          Map.entry("#part-handler", "text/part-handler"),
          Map.entry("#!", "text/x-shellscript"));

  private MediaTypes() {}

  static boolean isJinja(String text) {
    return startsAs(text).equals(Optional.of(JINJA));
  }

  /** Whether this is a cloud-config, or a template for one. */
  static boolean isCloudConfig(String given) {
    String text = given.stripLeading();
    String body = isJinja(text) ? text.substring(text.indexOf('\n') + 1) : text;
    return startsAs(body).equals(Optional.of(CLOUD_CONFIG));
  }

  /** The media type of user data that is not MIME. */
  static String mediaType(String text, String file) {
    Optional<String> known = startsAs(text);
    if (known.isPresent()) {
      return known.get();
    }
    String problem =
        "cloud-init would ignore this file; start it with #cloud-config, #!,"
            + " \"## template: jinja\" or MIME headers";
    if (Ignition.looksLike(text)) {
      problem = "this is an Ignition config; add --ignition";
    } else if (Ignition.isButane(text)) {
      problem = "this is Butane YAML; turn it into JSON with butane, and add --ignition";
    } else if (text.contains("node.eks.aws/")) {
      return NODE_CONFIG;
    }
    throw new BadInputException(new Location(file, 1, 0), problem);
  }

  private static Optional<String> startsAs(String text) {
    String start = text.stripLeading().lines().findFirst().orElse("").toLowerCase(Locale.ROOT);
    return STARTS.stream()
        .filter(kind -> start.startsWith(kind.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }
}
