package io.nodeprime.admin.userdata;

import java.nio.charset.StandardCharsets;

/**
 * Our additions as a shell script, which cloud-init runs at every boot before bootcmd and
 * write_files. A cloud-config part would replace those two lists of the user's and of the image's.
 */
final class Boothook {
  private static final String START = "#cloud-boothook\n#!/bin/sh\n" + Additions.SIGNATURE;
  private static final String SCRIPT = "/run/nodeprime-install.sh";

  /**
   * cloud-init 22.4 keeps a boothook's output to itself, hence the redirection. A file that cannot
   * be written does not stop the installation, since only that keeps the kubelet from starting.
   */
  private static final String PRELUDE =
      """
      exec >>/var/log/cloud-init-output.log 2>&1
      umask 022
      status=0
      text() { while IFS= read -r line; do printf '%b\\n' "${line#  }" || return; done; }
      put() { mkdir -p "${1%/*}" && text >"$1.new" && mv "$1.new" "$1" || status=1; }
      written=/var/lib/cloud/instance/nodeprime-written
      if [ ! -e $written ]; then
      """;

  private Boothook() {}

  static boolean isOurs(String body) {
    return body.stripLeading().startsWith(START);
  }

  static String of(Additions additions) {
    StringBuilder hook = new StringBuilder(START + PRELUDE);
    additions.files().forEach((path, text) -> hook.append(put(path, text)));
    hook.append("[ $status = 1 ] || touch $written\nfi\n");
    additions
        .script()
        .ifPresent(script -> hook.append(put(SCRIPT, script) + "sh " + SCRIPT + " || status=1\n"));
    return hook + "exit $status\n";
  }

  /** Indented, so that no line can end the here-document or pass for a MIME boundary. */
  private static String put(String path, String text) {
    StringBuilder hook = new StringBuilder("put " + path + " <<'END'\n");
    text.lines().forEach(line -> hook.append(line.isEmpty() ? "\n" : "  " + escaped(line) + "\n"));
    return hook + "END\n";
  }

  /** Printable ASCII, from which printf's %b makes the line again. */
  private static String escaped(String line) {
    StringBuilder ascii = new StringBuilder();
    for (byte each : line.replace("\\", "\\\\").getBytes(StandardCharsets.UTF_8)) {
      ascii.append(
          each >= ' ' && each <= '~' ? Character.toString(each) : "\\0%03o".formatted(each & 0xff));
    }
    return ascii.toString();
  }
}
