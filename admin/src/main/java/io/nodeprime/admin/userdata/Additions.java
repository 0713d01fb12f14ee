package io.nodeprime.admin.userdata;

import java.util.Map;
import java.util.Optional;

/**
 * What nodeprime needs done as a machine boots.
 *
 * @param files the text of each file by its path, to be written once
 * @param script shell commands that install nodeprime, to be run at every boot
 */
record Additions(Map<String, String> files, Optional<String> script) {
  /** The comment by which a later merge knows what an earlier one added. */
  static final String SIGNATURE = "# Written by nodeprime userdata.\n";

  /** The message for an entry of the user's that has the path of one of our files. */
  static String clash(String path) {
    return "this would overwrite nodeprime's " + path + "; remove the entry";
  }
}
