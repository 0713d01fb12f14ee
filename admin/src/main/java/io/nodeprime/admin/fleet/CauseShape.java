package io.nodeprime.admin.fleet;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What is left of a cause without the words that differ from node to node. */
final class CauseShape {
  private static final Pattern WORD = Pattern.compile("[\\w.-]*\\w");
  private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");

  /** A number, or a generated name such as a pod's: it ends in Kubernetes' random suffix. */
  private static final Pattern VARYING = Pattern.compile("\\d|-[bcdfghj-np-tv-xz]{5}$");

  private CauseShape() {}

  /** Nodes whose causes have the same shape are shown together. */
  static List<String> of(List<String> cause, String nodeName) {
    return cause.stream().map(part -> of(part, nodeName)).toList();
  }

  /** A part is often "GATE: why". Numbers in the gate's name count, as they tell gates apart. */
  private static String of(String part, String nodeName) {
    int colon = part.indexOf(": ");
    int end = colon < 0 ? part.length() : colon;
    return blank(part.substring(0, end), nodeName, ADDRESS)
        + blank(part.substring(end), nodeName, VARYING);
  }

  private static String blank(String text, String nodeName, Pattern varying) {
    return WORD.matcher(text)
        .replaceAll(
            found -> {
              String word = found.group();
              boolean namesNode =
                  (nodeName + ".").startsWith(word + ".") || word.endsWith("-" + nodeName);
              return namesNode || varying.matcher(word).find()
                  ? "*"
                  : Matcher.quoteReplacement(word);
            });
  }
}
