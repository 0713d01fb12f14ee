package io.nodeprime.document;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JinjaTest {
  @Test
  void aTagCountsOnlyIfItClosesOnItsLine() {
    assertThat(
            Jinja.mask(
                "{% if a %}a: {{ b }}-{{c}}{# {% d #}{% endif %}\ne: {{ f\n}}\n",
                tag -> "<" + tag.length() + ">"))
        .isEqualTo("a: <7>-<5>\ne: {{ f\n}}\n");
  }

  /** In quadratic time this would take hours. */
  @Test
  void millionsOfTagsThatNeverCloseStayAsTheyAre() {
    String text = "{{ {% {# ".repeat(1_000_000);

    assertThat(Jinja.mask(text, tag -> "").equals(text)).isTrue();
  }
}
