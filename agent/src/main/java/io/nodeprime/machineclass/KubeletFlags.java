package io.nodeprime.machineclass;

import java.util.Optional;
import java.util.Set;

/** The rules for the kubelet's flags. Names have no leading dashes. */
public final class KubeletFlags {
  public static final String LABELS = "node-labels";
  public static final String TAINTS = "register-with-taints";

  /** The flags that take no value unless it follows an equals sign. */
  private static final Set<String> SWITCHES =
      Set.of(
          "anonymous-auth",
          "authentication-token-webhook",
          "cgroups-per-qos",
          "contention-profiling",
          "cpu-cfs-quota",
          "enable-controller-attach-detach",
          "enable-debugging-handlers",
          "enable-load-reader",
          "enable-server",
          "exit-on-lock-contention",
          "experimental-allocatable-ignore-eviction",
          "fail-cgroupv1",
          "fail-swap-on",
          "h",
          "help",
          "keep-terminated-pod-volumes",
          "kernel-memcg-notification",
          "local-storage-capacity-isolation",
          "log-cadvisor-usage",
          "log-json-split-stream",
          "log-text-split-stream",
          "make-iptables-util-chains",
          "protect-kernel-defaults",
          "register-node",
          "register-schedulable",
          "rotate-certificates",
          "rotate-server-certificates",
          "runonce",
          "seccomp-default",
          "serialize-image-pulls",
          "storage-driver-secure",
          "version");

  private KubeletFlags() {}

  /** Whether the flag, given without an equals sign, takes the next argument as its value. */
  public static boolean takesValue(String name) {
    return !SWITCHES.contains(name);
  }

  /** What is wrong with one of a class's flags. The message leaves out the value. */
  public static Optional<String> problem(String flag) {
    int equals = flag.indexOf('=');
    String head = equals < 0 ? flag : flag.substring(0, equals);
    String name = head.substring(Math.min(head.startsWith("--") ? 2 : 1, head.length()));
    name = name.replace('_', '-');
    if (!head.startsWith("-") || name.isEmpty() || name.startsWith("-") || name.contains(" ")) {
      return Optional.of("this is not a flag; write --name=value as one item");
    }
    if (!head.startsWith("--") && !name.matches("v\\d*")) {
      return Optional.of("a flag starts with two dashes; write --name=value");
    }
    if (name.equals(LABELS) || name.equals(TAINTS)) {
      String field = name.equals(LABELS) ? "spec.labels" : "spec.taints";
      return Optional.of("nodeprime writes --" + name + " itself; list its entries under " + field);
    }
    if (equals < 0 && takesValue(name) && !name.matches("v\\d+")) {
      return Optional.of(missingValue(name));
    }
    return textProblem(flag);
  }

  /** What is wrong with a flag that {@link #takesValue takes a value} and has none. */
  public static String missingValue(String name) {
    return "it has no value, so the kubelet would take the next flag as one; write --"
        + name
        + "=value, or =true if it is a switch";
  }

  /** What in an argument could make systemd drop the whole variable, and the taints with it. */
  public static Optional<String> textProblem(String text) {
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      int c = text.codePointAt(i);
      if (Character.isISOControl(c) || (c & 0xfffe) == 0xfffe || (c >= 0xfdd0 && c <= 0xfdef)) {
        return Optional.of(
            String.format("systemd may refuse the character U+%04X in an argument; remove it", c));
      }
    }
    return Optional.empty();
  }
}
