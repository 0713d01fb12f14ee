package io.nodeprime.agent.sidecar.view;

import java.util.Objects;

/** The version of this program. */
public final class AgentVersion {
  public static final String CURRENT =
      Objects.requireNonNullElse(
          AgentVersion.class.getPackage().getImplementationVersion(), "(unpackaged)");

  private AgentVersion() {}
}
