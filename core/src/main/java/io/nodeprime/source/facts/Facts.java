package io.nodeprime.source.facts;

import io.nodeprime.document.Field;
import io.nodeprime.document.Field.Interpolation;
import io.nodeprime.model.Names;
import io.nodeprime.problem.Spelling;
import io.nodeprime.problem.Wording;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Fills in <code>${path}</code> and <code>${path:-default}</code>. It is a look-up: what comes back
 * is never scanned again. <code>${path|label}</code> makes the fact a valid label value, and <code>
 * $${</code> gives a literal <code>${</code>.
 */
public final class Facts implements Interpolation {
  /** For reading a class away from its machines: each look-up gives a made-up value, a stand-in. */
  public static final Facts STAND_INS = new Facts(null, false);

  private static final String OPEN = "${";
  private static final String ESCAPED = "$${";
  private static final String ESCAPE_HINT = "write $${ for a literal ${";
  private static final Pattern PATH = Pattern.compile("[A-Za-z_][\\w.:/\\[\\]-]{0,255}");
  private static final Pattern VARIABLE = Pattern.compile("[A-Z_][A-Z0-9_]*");
  private static final List<String> ROOTS = List.of("v1", "ds", "sys_info", LocalFacts.ROOT);

  private static final String AS_LABEL = "|label";

  /** Facts that describe the system in free text, such as the kernel release 6.6.31+rpt-rpi-v8. */
  private static final List<String> FREE_TEXT =
      List.of(
          "local.kernel", "v1.kernel_release", "v1.system_platform", "v1.subplatform", "sys_info.");

  private final @Nullable InstanceData data;
  private final boolean inLabel;

  private Facts(@Nullable InstanceData data, boolean inLabel) {
    this.data = data;
    this.inLabel = inLabel;
  }

  public static Facts of(InstanceData data) {
    return new Facts(data, false);
  }

  /** Text that {@link #expand} turns back into the given text. */
  public static String escape(String text) {
    return text.replace(OPEN, ESCAPED);
  }

  @Override
  public Facts forLabelValues() {
    return new Facts(data, true);
  }

  @Override
  public boolean givesStandIns() {
    return data == null;
  }

  @Override
  public boolean occursIn(String text) {
    return text.replace(ESCAPED, "").contains(OPEN);
  }

  @Override
  public Optional<String> expand(String text, Field field) {
    if (!text.contains(OPEN)) {
      return Optional.of(text);
    }
    StringBuilder out = new StringBuilder();
    boolean complete = true;
    int at = 0;
    while (at < text.length()) {
      if (text.startsWith(ESCAPED, at)) {
        out.append(OPEN);
        at += ESCAPED.length();
      } else if (text.startsWith(OPEN, at)) {
        int close = text.indexOf('}', at);
        if (close < 0) {
          field.error("a ${ is never closed; add the }, or " + ESCAPE_HINT);
          return Optional.empty();
        }
        Optional<String> value = lookUp(text.substring(at + OPEN.length(), close), field);
        complete &= value.isPresent();
        out.append(value.orElse(""));
        at = close + 1;
      } else {
        out.append(text.charAt(at++));
      }
    }
    return complete ? Optional.of(out.toString()) : Optional.empty();
  }

  private Optional<String> lookUp(String reference, Field field) {
    int split = reference.indexOf(":-");
    String head = split < 0 ? reference : reference.substring(0, split);
    boolean asLabel = head.endsWith(AS_LABEL);
    String path = asLabel ? head.substring(0, head.length() - AS_LABEL.length()) : head;
    Optional<String> fallback =
        split < 0 ? Optional.empty() : Optional.of(reference.substring(split + 2));
    Optional<String> problem = problem(reference, path);
    if (problem.isPresent()) {
      field.error(problem.get());
      return Optional.empty();
    }
    Optional<String> value =
        data == null
            ? Optional.of(standIn(path, fallback, field))
            : data.lookUp(path, fallback, field);
    if (value.isEmpty() || !(asLabel || inLabel)) {
      return value;
    }
    return asLabel ? Optional.of(Names.toValue(value.get())) : forLabel(path, value.get(), field);
  }

  /**
   * Checks a fact that goes into a label or taint without {@code |label}. A free-text fact is made
   * valid, with a warning, since an odd kernel release is no reason to stop the kubelet. Any other
   * fact may decide where pods go, so an invalid one is an error.
   */
  private Optional<String> forLabel(String path, String value, Field field) {
    boolean fits =
        Names.valueProblem("a" + value + "a").isEmpty() || Names.valueProblem(value).isEmpty();
    String fix = "write " + OPEN + path + AS_LABEL + "}";
    if (isFreeText(path) && data == null) {
      field.warn(
          OPEN + path + "} is not a valid value on every machine; " + fix + " to have it made one");
    } else if (isFreeText(path) && Names.valueProblem(value).isPresent()) {
      String mended = Names.toValue(value);
      field.warn(
          OPEN
              + path
              + "} is "
              + Wording.quote(value)
              + ", which is not a valid value, so "
              + Wording.quote(mended)
              + " is used; "
              + fix
              + " to say that this is meant");
      return Optional.of(mended);
    } else if (!fits && data != null) {
      field.valueError(
          Wording.quote(value) + " is not a valid value; " + fix + " to have it made one");
      return Optional.empty();
    }
    return Optional.of(value);
  }

  private static boolean isFreeText(String path) {
    for (String start : FREE_TEXT) {
      if (path.replace('-', '_').startsWith(start)) {
        return true;
      }
    }
    return false;
  }

  private static String standIn(String path, Optional<String> fallback, Field field) {
    String root = path.split("[.\\[]", 2)[0];
    if (!ROOTS.contains(root)) {
      field.warn(
          "cloud-init's instance data has nothing under "
              + Wording.quote(root)
              + "; start the path with "
              + Wording.either(ROOTS)
              + ", or "
              + ESCAPE_HINT);
    }
    return fallback.filter(text -> !text.isEmpty()).orElse("x");
  }

  private static Optional<String> problem(String reference, String path) {
    String shown = Wording.quote(OPEN + path + "}");
    if (reference.contains(OPEN)) {
      return Optional.of("look-ups do not nest; give plain text as the default");
    }
    if (!PATH.matcher(path).matches()) {
      return Optional.of(
          shown
              + " is not a look-up; write ${path}, ${path:-default} or ${path|label}, or "
              + ESCAPE_HINT);
    }
    if (VARIABLE.matcher(path).matches()) {
      return Optional.of(
          shown + " is not a fact, and the environment is not read; fill it in, or " + ESCAPE_HINT);
    }
    if (path.startsWith(LocalFacts.ROOT + ".") && !LocalFacts.PATHS.contains(path)) {
      return Optional.of(shown + " is not a local fact; " + Spelling.fix(path, LocalFacts.PATHS));
    }
    return Optional.empty();
  }
}
