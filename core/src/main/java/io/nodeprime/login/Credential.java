package io.nodeprime.login;

import java.time.Instant;

/**
 * What proves who we are: a token, a PEM certificate chain with its PEM key, or both. Parts that
 * are absent are empty.
 */
public record Credential(String token, String certificate, String key, Instant expires) {
  @Override
  public String toString() {
    return "Credential[***]";
  }
}
