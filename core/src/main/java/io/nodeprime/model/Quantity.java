package io.nodeprime.model;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Kubernetes resource quantities, such as {@code 500m}, {@code 2Gi} and {@code 1e3}. */
public final class Quantity {
  private static final Pattern FORM =
      Pattern.compile(
          "([+-]?(?:\\d{1,30}(?:\\.\\d{0,30})?|\\.\\d{1,30}))(?:([KMGTPE])i|[eE]([+-]?\\d{1,2})|([numkMGTPE]))?");

  private Quantity() {}

  /** The amount in the base unit, or empty if the text is no quantity. */
  public static Optional<BigDecimal> parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      return Optional.empty();
    }
    BigDecimal number = new BigDecimal(form.group(1));
    if (form.group(2) != null) {
      number = number.multiply(BigDecimal.valueOf(1024).pow("KMGTPE".indexOf(form.group(2)) + 1));
    } else if (form.group(3) != null) {
      number = number.scaleByPowerOfTen(Integer.parseInt(form.group(3)));
    } else if (form.group(4) != null) {
      number = number.scaleByPowerOfTen(3 * ("num kMGTPE".indexOf(form.group(4)) - 3));
    }
    return Optional.of(number.stripTrailingZeros());
  }
}
