package io.nodeprime.admin.manifests;

/**
 * Which admission policy limits each of the roles that nodes get. A role's binding has the role's
 * name.
 */
public final class Grants {
  /** The role that lets nodes act as the delegate. */
  public static final String IMPERSONATE = "nodeprime-impersonate";

  private Grants() {}

  /** The name of the policy, and of that policy's binding. */
  public static String policyOf(String role) {
    return role.equals(IMPERSONATE) ? "nodeprime-node" : role;
  }
}
