package io.nodeprime.login;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.host.IoErrors;
import io.nodeprime.host.Redaction;
import io.nodeprime.host.Subprocess;
import io.nodeprime.host.Subprocess.ProcessResult;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A kubeconfig's credential plugin.
 *
 * @param inherited the kubelet's variables, or the person's
 * @param own the variables that the kubeconfig adds
 * @param request the ExecCredential that it is given
 */
record ExecPlugin(
    List<String> command,
    Map<String, String> inherited,
    Map<String, String> own,
    Value request,
    String installHint) {
  private static final Duration LIMIT = Duration.ofSeconds(20);
  private static final int LONGEST_ANSWER = 1024 * 1024;
  private static final int SHORTEST_SECRET = 6;
  private static final int SHORTEST_SENTENCE = 3;

  /** Runs it within a time limit, with no input, and keeps what it prints out of the log. */
  Credential run() throws ApiException, InterruptedException {
    ProcessResult result;
    try {
      result = Subprocess.run(command, variables(), LIMIT);
    } catch (IOException failure) {
      throw failed(failure);
    }
    return answer(result);
  }

  /**
   * Runs it as kubectl does: its standard error is ours, and it has no time limit, since it may be
   * waiting for a person.
   *
   * @param interactive whether it may also read our standard input
   */
  Credential runAttended(boolean interactive) throws ApiException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(interactive ? Redirect.INHERIT : Redirect.PIPE)
            .redirectError(Redirect.INHERIT);
    builder.environment().putAll(variables());
    ProcessResult result;
    try {
      Process process = builder.start();
      process.getOutputStream().close();
      String out;
      try (InputStream pipe = process.getInputStream()) {
        out = new String(pipe.readNBytes(LONGEST_ANSWER), StandardCharsets.UTF_8);
      }
      result = new ProcessResult(process.waitFor(), out, "");
    } catch (IOException failure) {
      throw failed(failure);
    }
    return answer(result);
  }

  /** {@code System.console()} will not do: it is also absent when only the output is piped. */
  static boolean inputIsTerminal() throws InterruptedException {
    try {
      return new ProcessBuilder("test", "-t", "0").redirectInput(Redirect.INHERIT).start().waitFor()
          == 0;
    } catch (IOException cannotTell) {
      return false;
    }
  }

  private Map<String, String> variables() {
    Map<String, String> variables = new HashMap<>(inherited);
    variables.putAll(own);
    variables.put("KUBERNETES_EXEC_INFO", Json.compact(request));
    return variables;
  }

  private Credential answer(ProcessResult result) throws ApiException {
    if (result.status() != 0) {
      throw failed("exited with status " + result.status() + cause(result));
    }
    Value status = Json.read(result.out()).at("status");
    Credential credential =
        new Credential(
            status.string("token"),
            status.string("clientCertificateData"),
            status.string("clientKeyData"),
            status.time("expirationTimestamp").orElse(Instant.MAX));
    if (credential.token().isEmpty() && credential.certificate().isEmpty()) {
      throw failed("printed no ExecCredential with a token or a certificate");
    }
    return credential;
  }

  /**
   * Returns the plugin's last line on standard error, unless it is so short that it may be a bare
   * secret. It hides what looks like a credential, and any long word from the plugin's arguments,
   * secret variables or standard output.
   */
  private String cause(ProcessResult result) {
    String line = result.err().isBlank() ? "" : Redaction.of(result.lastLine());
    if (line.split(" ", -1).length < SHORTEST_SENTENCE) {
      return "";
    }
    List<String> texts = new ArrayList<>(command.subList(1, command.size()));
    texts.addAll(own.values());
    texts.add(result.out());
    inherited.forEach(
        (name, value) -> texts.add(name.matches("(?i).*(key|secret|token|pass).*") ? value : ""));
    for (String word : String.join(" ", texts).split("[\\s\"'=;,]+", -1)) {
      line = word.length() < SHORTEST_SECRET ? line : line.replace(word, "***");
    }
    return ": " + line;
  }

  private ApiException failed(IOException failure) {
    boolean helps = !installHint.isBlank() && !(failure instanceof Subprocess.TimedOut);
    return failed(
        IoErrors.describe(failure) + (helps ? " (" + Redaction.of(installHint) + ")" : ""));
  }

  private ApiException failed(String how) {
    return new ApiException(
        "the credential plugin "
            + command.get(0)
            + " failed: "
            + how
            + "; run it by hand to see why");
  }

  @Override
  public String toString() {
    return "ExecPlugin[" + command.get(0) + "]";
  }
}
