package io.nodeprime.problem;

/** A place in a file. Lines and columns count from 1; 0 means unknown. */
public record Location(String file, int line, int column) {
  /** For a value that comes from no file. */
  public static final Location NONE = of("");

  /** The file as a whole. */
  public static Location of(String file) {
    return new Location(file, 0, 0);
  }

  /** {@code file:line:column}, as far as it is known. */
  @Override
  public String toString() {
    return file + (line > 0 ? ":" + line + (column > 0 ? ":" + column : "") : "");
  }
}
