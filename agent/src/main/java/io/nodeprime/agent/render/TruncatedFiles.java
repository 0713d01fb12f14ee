package io.nodeprime.agent.render;

import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.source.SourceFile;
import java.util.List;

/**
 * Notices a class file that a full disk, a crash or a failed download has emptied or cut short.
 * What is left is often a valid class, but one without its gates or taints.
 */
final class TruncatedFiles {
  private static final String OPEN_SECTION =
      "(- +)?(spec|startup|gates|taints|labels|annotations|resource|condition|exec):";

  private TruncatedFiles() {}

  /** Throws a BadInputException if any of these files is its earlier text with the end cut off. */
  static void refuse(List<SourceFile> earlier, List<SourceFile> present) {
    for (SourceFile was : earlier) {
      for (SourceFile is : present) {
        if (is.name().equals(was.name()) && !is.text().equals(was.text())) {
          refuse(is.name(), was.text(), is.text());
        }
      }
    }
  }

  /**
   * A file that only lacks whole entries at its end cannot be told from an edit, and counts as one.
   */
  private static void refuse(String file, String was, String is) {
    String last = lastLine(is);
    if (last.isEmpty() && !lastLine(was).isEmpty()) {
      throw new BadInputException(
          Location.of(file),
          "",
          "the file has been emptied; restore it, or delete it if you mean that");
    }
    boolean isPrefix =
        !last.isEmpty() && was.startsWith(is) && !was.substring(is.length()).isBlank();
    boolean midLine = isPrefix && !is.endsWith("\n") && was.charAt(is.length()) != '\n';
    // A newer version of the file may have been cut too.
    boolean endsOpen =
        isPrefix
            ? last.endsWith(":") && hadContent(is, was.substring(is.length()))
            : last.matches(OPEN_SECTION)
                && !last.equals(lastLine(was))
                && !is.strip()
                    .lines()
                    .reduce("", (earlier, later) -> later)
                    .strip()
                    .startsWith("#");
    if (midLine || endsOpen) {
      throw new BadInputException(
          new Location(file, (int) is.lines().count(), 0),
          "",
          "the file is cut off here; restore it, or if you mean it, add a line with a comment at its end");
    }
  }

  /** Whether what is gone began with the content of the last key, and not with the next key. */
  private static boolean hadContent(String kept, String gone) {
    List<String> keptLines = meaningful(kept);
    int key = indent(keptLines.get(keptLines.size() - 1));
    return meaningful(gone).stream()
        .limit(1)
        .anyMatch(
            next -> indent(next) > key || (indent(next) == key && next.strip().startsWith("-")));
  }

  private static int indent(String line) {
    return line.length() - line.stripLeading().length();
  }

  /** The last line that is neither blank nor a comment. */
  private static String lastLine(String text) {
    return meaningful(text).stream().reduce("", (earlier, later) -> later).strip();
  }

  private static List<String> meaningful(String text) {
    return text.lines()
        .map(line -> line.replaceFirst("(^|\\s)#.*", "").stripTrailing())
        .filter(line -> !line.isEmpty() && !line.equals("---"))
        .toList();
  }
}
