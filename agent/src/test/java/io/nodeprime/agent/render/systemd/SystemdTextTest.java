package io.nodeprime.agent.render.systemd;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.render.systemd.Words.Syntax;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.host.EnvironmentFile.Assignment;
import io.nodeprime.problem.Location;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SystemdTextTest {
  private static final String AWKWARD = "ab=-$`#;%{} \t\n\r\"'\\é";

  @Test
  void anEnvironmentFileHasCommentsContinuationsAndQuotesThatSpanLines() {
    String text =
        """
        # A=comment
          A = one\\
        two \t
        no assignment
        B="x \\"y\\" \\n
        z"
        C='\\' "d" e "f" # g\r
        export D=1
        E=\
        """;

    assertThat(EnvironmentFile.parse(text))
        .containsExactly(
            new Assignment("A", "onetwo", 2),
            new Assignment("B", "x \"y\" \\n\nz", 5),
            new Assignment("C", "\\de \"f\" # g", 7),
            new Assignment("export D", "1", 8),
            new Assignment("E", "", 9));
  }

  @Test
  void escapesDependOnWhereTheWordsStand() {
    String text = "a\\x41\\sb 'c d'e \\q f";

    assertThat(Words.split(text, Syntax.VARIABLE)).containsExactly("ax41sb", "c de", "q", "f");
    assertThat(Words.split(text, Syntax.COMMAND)).containsExactly("aA b", "c de", "\\q", "f");
    assertThat(Words.split(text, Syntax.ENVIRONMENT)).containsExactly("aA b", "c de");
  }

  @Test
  void aBareVariableIsSplitAndOneInBracesIsNot() {
    Location here = Location.of("unit");
    Environment environment = new Environment();
    environment.set("A", new Word("x 'y z'", here));

    assertThat(
            Stream.of("$A", "-${A}-", "$$A", "a$A", "$NONE", "${NONE}", "${A:-d}")
                .flatMap(word -> environment.expand(new Word(word, here)).stream()))
        .extracting(Word::text)
        .containsExactly("x", "y z", "-x 'y z'-", "$A", "a$A", "", "${A:-d}");
  }

  @Test
  void anyArgumentsReadBackFromAnEnvironmentFileAsTheyWere() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      List<String> words = Stream.generate(() -> noise(random, 8)).limit(i % 5).toList();
      String value = words.stream().map(Words::quote).collect(joining(" "));

      List<Assignment> read = EnvironmentFile.parse("A=" + EnvironmentFile.quote(value) + "\n");

      assertThat(read).hasSize(1);
      assertThat(Words.split(read.get(0).value(), Syntax.VARIABLE)).isEqualTo(words);
    }
  }

  @Test
  void noTextMakesAParserThrowOrInventCharacters() {
    Random random = new Random(2);
    for (int i = 0; i < 20_000; i++) {
      String text = noise(random, 30);
      for (Assignment assignment : EnvironmentFile.parse(text)) {
        assertThat(assignment.value().chars().filter(c -> text.indexOf(c) < 0)).isEmpty();
      }
      for (Syntax syntax : Syntax.values()) {
        assertThat(String.join("", Words.split(text, syntax)))
            .hasSizeLessThanOrEqualTo(text.length());
      }
    }
  }

  private static String noise(Random random, int limit) {
    return random
        .ints(random.nextInt(limit), 0, AWKWARD.length())
        .mapToObj(index -> AWKWARD.substring(index, index + 1))
        .collect(joining());
  }
}
