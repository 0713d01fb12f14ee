package io.nodeprime.host;

/** How a program ended, with the start of its standard output and of its standard error. */
public record ProcessResult(int status, String out, String err) {
  /** The last line that it printed, preferring standard error; empty if it printed nothing. */
  public String lastLine() {
    String text = (err.isBlank() ? out : err).strip();
    return text.substring(text.lastIndexOf('\n') + 1).strip();
  }
}
