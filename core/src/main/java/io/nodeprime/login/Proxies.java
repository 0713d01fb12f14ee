package io.nodeprime.login;

import io.nodeprime.model.Names;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Picks the proxy as the kubelet does: the kubeconfig's, else HTTPS_PROXY less NO_PROXY. See
 * https://github.com/golang/net/blob/master/http/httpproxy/proxy.go
 */
public final class Proxies {
  private static final Pattern WITH_PORT = Pattern.compile("(?:\\[(.*)]|([^:]*)):(\\d*)");

  private Proxies() {}

  public static Optional<String> choose(
      URI server, Optional<String> configured, Map<String, String> env) {
    String host =
        String.valueOf(server.getHost()).replaceAll("[\\[\\]]", "").toLowerCase(Locale.ROOT);
    if (configured.isPresent() || host.matches("localhost|::1|127(\\.\\d+){3}")) {
      return configured;
    }
    boolean plain = "http".equals(server.getScheme());
    int port = server.getPort() >= 0 ? server.getPort() : plain ? 80 : 443;
    for (String entry : variable(env, "NO_PROXY").orElse("").split("[,\\s]+", -1)) {
      if (exempts(entry.toLowerCase(Locale.ROOT), host, port)) {
        return Optional.empty();
      }
    }
    return variable(env, plain ? "HTTP_PROXY" : "HTTPS_PROXY");
  }

  private static boolean exempts(String entry, String host, int port) {
    Matcher parts = WITH_PORT.matcher(entry);
    if (parts.matches()) {
      return List.of("", String.valueOf(port)).contains(parts.group(3))
          && matches(Objects.requireNonNullElse(parts.group(1), parts.group(2)), host);
    }
    return entry.equals("*") || matches(entry, host);
  }

  private static boolean matches(String entry, String host) {
    if (Names.isAddress(entry.replaceFirst("/\\d{1,3}$", ""))) {
      // Only an address is matched, so that no name is looked up.
      return Names.isAddress(host) && isWithin(host, entry);
    }
    String name = entry.replaceFirst("^\\*\\.", ".");
    return !name.isEmpty()
        && (name.equals(host) || host.endsWith(name.startsWith(".") ? name : "." + name));
  }

  /** Whether the address is this one, or in this block. */
  private static boolean isWithin(String address, String block) {
    String[] parts = block.split("/", 2);
    try {
      byte[] ours = InetAddress.getByName(address).getAddress();
      byte[] theirs = InetAddress.getByName(parts[0]).getAddress();
      int free = parts.length == 1 ? 0 : ours.length * Byte.SIZE - Integer.parseInt(parts[1]);
      return ours.length == theirs.length
          && free >= 0
          && new BigInteger(1, ours).xor(new BigInteger(1, theirs)).bitLength() <= free;
    } catch (UnknownHostException malformed) {
      return false;
    }
  }

  /** The variable in upper case, or if that is unset or empty, in lower case. */
  private static Optional<String> variable(Map<String, String> env, String name) {
    return Stream.of(name, name.toLowerCase(Locale.ROOT))
        .map(each -> env.getOrDefault(each, ""))
        .filter(value -> !value.isEmpty())
        .findFirst();
  }
}
