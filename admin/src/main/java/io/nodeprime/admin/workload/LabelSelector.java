package io.nodeprime.admin.workload;

import io.nodeprime.admin.scheduling.Requirement;
import io.nodeprime.admin.scheduling.Requirement.Operator;
import io.nodeprime.model.Names;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a selector of objects, written as for {@code kubectl -l}. */
public final class LabelSelector {
  private static final String WORD = "[^\\s=!,()]";
  private static final Pattern PART =
      Pattern.compile(
          "\\G\\s*(?:!\\s*(?<absent>W+)|(?<key>W+)(?:\\s*(?<sign>==?|!=)\\s*(?<value>W*)"
                  .replace("W", WORD)
              + "|\\s+(?<set>in|notin)\\s*\\((?<values>[^()]+)\\))?)\\s*(?:,(?=.)|$)");

  private LabelSelector() {}

  /**
   * The requirements of a selector, of which there is at least one.
   *
   * @throws IllegalArgumentException with a message fit for users
   */
  public static List<Requirement> parse(String text) {
    List<Requirement> requirements = new ArrayList<>();
    Matcher part = PART.matcher(text);
    int end = 0;
    while (part.find()) {
      requirements.add(checked(requirement(part)));
      end = part.end();
    }
    if (requirements.isEmpty() || end < text.length()) {
      throw new IllegalArgumentException(
          Wording.quote(text)
              + " is not a label selector; join key=value, key!=value, key, !key,"
              + " key in (a,b) or key notin (a,b) with commas");
    }
    return requirements;
  }

  private static Requirement requirement(Matcher part) {
    if (part.group("absent") != null) {
      return new Requirement(part.group("absent"), Operator.DOES_NOT_EXIST, List.of());
    }
    String key = part.group("key");
    if (part.group("sign") != null) {
      Operator operator = part.group("sign").equals("!=") ? Operator.NOT_IN : Operator.IN;
      return new Requirement(key, operator, List.of(part.group("value")));
    }
    if (part.group("set") != null) {
      return new Requirement(
          key,
          part.group("set").equals("in") ? Operator.IN : Operator.NOT_IN,
          Arrays.stream(part.group("values").split(",", -1)).map(String::strip).toList());
    }
    return new Requirement(key, Operator.EXISTS, List.of());
  }

  private static Requirement checked(Requirement requirement) {
    Optional<String> problem = Names.keyProblem(requirement.key());
    for (String value : requirement.values()) {
      problem = problem.or(() -> Names.valueProblem(value));
    }
    if (problem.isPresent()) {
      throw new IllegalArgumentException(problem.get());
    }
    return requirement;
  }
}
