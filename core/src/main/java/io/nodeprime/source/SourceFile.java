package io.nodeprime.source;

/**
 * The decoded text of one source.
 *
 * @param name how messages name it
 * @param variables what fills the <code>${NAME}</code> placeholders of the pools in it
 */
public record SourceFile(String name, String text, Variables variables) {
  public SourceFile(String name, String text) {
    this(name, text, Variables.NONE);
  }
}
