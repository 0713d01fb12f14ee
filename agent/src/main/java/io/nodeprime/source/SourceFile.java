package io.nodeprime.source;

/**
 * The decoded text of one source.
 *
 * @param name how messages name it
 */
public record SourceFile(String name, String text) {}
