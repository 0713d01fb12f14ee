package io.nodeprime.login;

import java.nio.file.Path;
import java.util.Map;

/**
 * A kubeconfig, and the environment in which the kubelet uses it.
 *
 * @param environment for the proxy and for a credential plugin; it may hold secrets
 */
public record Login(Path kubeconfig, Map<String, String> environment) {
  @Override
  public String toString() {
    return kubeconfig.toString();
  }
}
