package io.nodeprime.model;

import io.nodeprime.problem.Wording;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Kubernetes' rules for keys, values and names. Each problem is a sentence with its fix. */
public final class Names {
  /** The prefix of the labels and annotations that nodeprime keeps for itself. */
  public static final String OWN_PREFIX = "nodeprime.io/";

  /**
   * The annotation in which an agent notes the published revision that its Node is in line with.
   */
  public static final String REVISION = OWN_PREFIX + "revision";

  /** The annotation that holds the ID of the boot on which the node is released. */
  public static final String RELEASED_BOOT = OWN_PREFIX + "released-boot";

  /** The API server's limit on all annotation keys and values of one object. */
  public static final int ANNOTATION_BYTES = 256 * 1024;

  /** The labels whose values the kubelet sets itself, whatever a class says. */
  public static final Set<String> LABELS_SET_BY_KUBELET =
      Set.of(
          "kubernetes.io/hostname",
          "kubernetes.io/os",
          "kubernetes.io/arch",
          "beta.kubernetes.io/os",
          "beta.kubernetes.io/arch");

  private static final int MAX_NAME = 63;
  private static final int MAX_SUBDOMAIN = 253;

  private static final String NAME_RULE =
      "use letters, digits, '-', '_' and '.', starting and ending with a letter or digit";
  private static final String SUBDOMAIN_RULE =
      "use lower-case letters, digits, '-' and '.', with a letter or digit at each end and around each '.'";

  /** Other labels that a kubelet may set although their prefix is reserved. */
  private static final Set<String> KUBELET_LABELS =
      Set.of(
          "beta.kubernetes.io/instance-type",
          "topology.kubernetes.io/zone",
          "topology.kubernetes.io/region",
          "failure-domain.beta.kubernetes.io/zone",
          "failure-domain.beta.kubernetes.io/region");

  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

  private Names() {}

  /** What is wrong with a label or taint key. */
  public static Optional<String> keyProblem(String key) {
    int slash = key.indexOf('/');
    String name = key.substring(slash + 1);
    if (name.isEmpty()) {
      return invalid(key, "key", "write name or prefix/name");
    }
    if (name.indexOf('/') >= 0) {
      return invalid(key, "key", "use at most one '/', as in prefix/name");
    }
    if (slash > MAX_SUBDOMAIN) {
      return invalid(key, "key", "shorten the part before '/' to 253 characters");
    }
    if (slash >= 0 && !isSubdomain(key.substring(0, slash))) {
      return invalid(key, "key", "before the '/', " + SUBDOMAIN_RULE);
    }
    return nameFix(name).flatMap(fix -> invalid(key, "key", fix));
  }

  /** What is wrong with an annotation key, whose prefix may also hold capitals. */
  public static Optional<String> annotationKeyProblem(String key) {
    return keyProblem(key.toLowerCase(Locale.ROOT)).flatMap(unused -> keyProblem(key));
  }

  /** What is wrong with a label or taint value. */
  public static Optional<String> valueProblem(String value) {
    return value.isEmpty()
        ? Optional.empty()
        : nameFix(value).flatMap(fix -> invalid(value, "value", fix));
  }

  /**
   * Any text as a valid value: each character that cannot be in one becomes an underscore, it is
   * cut to 63, and what is no letter or digit is taken off both ends.
   */
  public static String toValue(String text) {
    String value = text.replaceAll("[^A-Za-z0-9_.-]", "_").replaceFirst("^[_.-]+", "");
    return value.substring(0, Math.min(value.length(), MAX_NAME)).replaceFirst("[_.-]+$", "");
  }

  /** What is wrong with a class name, which becomes a label value and part of object names. */
  public static Optional<String> classNameProblem(String name) {
    if (name.length() > MAX_NAME) {
      return invalid(name, "class name", "shorten it to 63 characters");
    }
    return isSubdomain(name) ? Optional.empty() : invalid(name, "class name", SUBDOMAIN_RULE);
  }

  /** What is wrong with the name of a Node, DaemonSet or like object. */
  public static Optional<String> objectNameProblem(String name) {
    if (name.length() > MAX_SUBDOMAIN) {
      return invalid(name, "name", "shorten it to 253 characters");
    }
    return isSubdomain(name) ? Optional.empty() : invalid(name, "name", SUBDOMAIN_RULE);
  }

  /**
   * Whether it is an IP address. InetAddress would ask DNS about anything that is not an address.
   */
  public static boolean isAddress(String text) {
    if (!text.contains(":")) {
      return text.matches(OCTET + "(\\." + OCTET + "){3}");
    }
    try {
      return text.matches("[\\p{XDigit}:.]+") && new URI("//[" + text + "]").getHost() != null;
    } catch (URISyntaxException malformed) {
      return false;
    }
  }

  /** Whether the kubelet would exit on this label, and NodeRestriction refuse it from a node. */
  public static boolean isReservedLabel(String key) {
    return (isUnder(key, "kubernetes.io") || isUnder(key, "k8s.io"))
        && !isUnder(key, "node.kubernetes.io")
        && !isUnder(key, "kubelet.kubernetes.io")
        && !LABELS_SET_BY_KUBELET.contains(key)
        && !KUBELET_LABELS.contains(key);
  }

  /** Whether workloads may rely on no node being able to give itself this label. */
  public static boolean isNodeRestrictionLabel(String key) {
    return isUnder(key, "node-restriction.kubernetes.io");
  }

  /** Whether the key's prefix is this domain or one below it. */
  public static boolean isUnder(String key, String domain) {
    String prefix = key.substring(0, Math.max(key.indexOf('/'), 0));
    return prefix.equals(domain) || prefix.endsWith("." + domain);
  }

  /** The size that counts against {@link #ANNOTATION_BYTES}. */
  public static long annotationBytes(Map<String, String> annotations) {
    long bytes = 0;
    for (Map.Entry<String, String> entry : annotations.entrySet()) {
      bytes += (entry.getKey() + entry.getValue()).getBytes(StandardCharsets.UTF_8).length;
    }
    return bytes;
  }

  private static Optional<String> invalid(String text, String what, String fix) {
    return Optional.of(Wording.quote(text) + " is not a valid " + what + "; " + fix);
  }

  private static Optional<String> nameFix(String name) {
    if (name.length() > MAX_NAME) {
      return Optional.of("shorten it from " + name.length() + " to 63 characters");
    }
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      boolean inside = i > 0 && i < name.length() - 1;
      if (!isLowerOrDigit(c) && !(c >= 'A' && c <= 'Z') && !(inside && "-_.".indexOf(c) >= 0)) {
        return Optional.of(NAME_RULE);
      }
    }
    return Optional.empty();
  }

  private static boolean isSubdomain(String text) {
    for (String part : text.split("\\.", -1)) {
      if (part.isEmpty() || part.startsWith("-") || part.endsWith("-")) {
        return false;
      }
      for (int i = 0; i < part.length(); i++) {
        if (!isLowerOrDigit(part.charAt(i)) && part.charAt(i) != '-') {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean isLowerOrDigit(char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
  }
}
