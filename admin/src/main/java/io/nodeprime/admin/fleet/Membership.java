package io.nodeprime.admin.fleet;

import java.util.Optional;

/**
 * The class that a Node belongs to, if any.
 *
 * @param evidence what on the Node says so; or, with no class, why none was chosen
 */
record Membership(Optional<String> className, String evidence) {
  static Membership of(String className, String evidence) {
    return new Membership(Optional.of(className), evidence);
  }

  static Membership none(String why) {
    return new Membership(Optional.empty(), why);
  }
}
