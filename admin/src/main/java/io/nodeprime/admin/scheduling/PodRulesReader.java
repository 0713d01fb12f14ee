package io.nodeprime.admin.scheduling;

import io.nodeprime.admin.scheduling.LabelSelector.Operator;
import io.nodeprime.admin.scheduling.LabelSelector.Requirement;
import io.nodeprime.admin.scheduling.PodRules.NodeTerm;
import io.nodeprime.admin.scheduling.PodRules.Topology;
import io.nodeprime.document.Field;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.model.Effect;
import io.nodeprime.model.Names;
import io.nodeprime.problem.Wording;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads the scheduling fields of a pod spec, and reports what the API server would refuse:
 * https://github.com/kubernetes/kubernetes/blob/master/pkg/apis/core/validation/validation.go
 */
final class PodRulesReader {
  private static final List<String> MODES = List.of(NodeTerm.REQUIRED, NodeTerm.PREFERRED);

  // What YAML 1.1, and so kubectl, reads as a boolean or a number if it has no quotes.
  private static final Pattern BOOLEAN =
      Pattern.compile("[yYnN]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF");
  private static final Pattern NUMBER =
      Pattern.compile(
          "[-+]?(?:0[xX]\\p{XDigit}+|0[oO][0-7]+|0[bB][01]+|(?:\\.\\d+|\\d+(?:\\.\\d*)?)(?:[eE][-+]?\\d{1,2})?)");

  private PodRulesReader() {}

  static PodRules read(Field spec, Optional<String> nodeName) {
    Field affinity =
        spec.get("affinity").only(List.of("nodeAffinity", "podAffinity", "podAntiAffinity"));
    Field nodeAffinity = affinity.get("nodeAffinity").only(MODES);
    List<Topology> topology = new ArrayList<>();
    topology.addAll(podTerms(affinity.get("podAffinity"), Topology.Kind.AFFINITY));
    topology.addAll(podTerms(affinity.get("podAntiAffinity"), Topology.Kind.ANTI_AFFINITY));
    topology.addAll(spread(spec.get("topologySpreadConstraints")));
    return new PodRules(
        tolerations(spec.get("tolerations")),
        nodeSelector(spec.get("nodeSelector")),
        Set.of(),
        required(nodeAffinity.get(NodeTerm.REQUIRED)),
        nodeAffinity.get(NodeTerm.PREFERRED).items().stream()
            .map(PodRulesReader::preferred)
            .toList(),
        topology,
        nodeName);
  }

  static List<Toleration> tolerations(Field list) {
    return list.items().stream().map(PodRulesReader::toleration).toList();
  }

  static Map<String, String> nodeSelector(Field selector) {
    Map<String, String> labels = new HashMap<>();
    for (Map.Entry<String, Field> entry : selector.entries().entrySet()) {
      Names.keyProblem(entry.getKey()).ifPresent(entry.getValue()::keyError);
      labels.put(entry.getKey(), labelValue(entry.getValue()));
    }
    return Map.copyOf(labels);
  }

  private static List<NodeTerm> required(Field required) {
    Field terms = required.only(List.of("nodeSelectorTerms")).get("nodeSelectorTerms");
    if (required.isPresent() && terms.items().isEmpty()) {
      terms.error("there is no term; add one, or remove " + NodeTerm.REQUIRED);
    }
    return terms.items().stream().map(term -> term(term, true)).toList();
  }

  private static NodeTerm.Preferred preferred(Field item) {
    Field field = item.only(List.of("weight", "preference")).get("weight");
    long weight = integer(field).orElse(0);
    if (weight < 1 || weight > NodeTerm.Preferred.TOP_WEIGHT) {
      field.error("the weight is missing or out of range; use 1 to 100");
    }
    return new NodeTerm.Preferred(weight, term(item.get("preference"), false));
  }

  private static NodeTerm term(Field term, boolean binding) {
    term.only(List.of("matchExpressions", "matchFields"));
    return new NodeTerm(
        new LabelSelector(
            term.get("matchExpressions").items().stream()
                .flatMap(item -> onLabel(item, binding).stream())
                .toList()),
        term.get("matchFields").items().stream().flatMap(item -> onName(item).stream()).toList());
  }

  /** The API server checks the values of required terms only. */
  private static Optional<Requirement> onLabel(Field item, boolean binding) {
    String key = labelKey(item.get("key"));
    Field field = item.get("values");
    List<String> values =
        field.items().stream().map(value -> binding ? labelValue(value) : string(value)).toList();
    Optional<Operator> operator = operator(item, Operator.values());
    Optional<String> problem = operator.flatMap(known -> countProblem(known, values.size()));
    problem.ifPresent(field::error);
    return problem.isPresent()
        ? Optional.empty()
        : operator.map(op -> new Requirement(key, op, values));
  }

  private static Optional<String> countProblem(Operator operator, int count) {
    String problem =
        switch (operator) {
          case IN, NOT_IN -> count > 0 ? null : " needs values; list at least one";
          case EXISTS, DOES_NOT_EXIST -> count == 0 ? null : " takes no values; remove them";
          case GT, LT -> count == 1 ? null : " takes one value; list one integer, in quotes";
        };
    return Optional.ofNullable(problem).map(text -> operator + text);
  }

  private static Optional<Requirement> onName(Field item) {
    Optional<String> key = item.get("key").required("write metadata.name").oneOf("metadata.name");
    Field field = item.get("values");
    List<String> names = field.items().stream().map(PodRulesReader::string).toList();
    if (names.size() == 1) {
      Names.objectNameProblem(names.get(0)).ifPresent(field::error);
    } else {
      field.error("matchFields takes one value; list one node name");
    }
    return operator(item, Operator.IN, Operator.NOT_IN)
        .flatMap(operator -> key.map(name -> new Requirement(name, operator, names)));
  }

  private static Optional<Operator> operator(Field item, Operator... allowed) {
    String[] choices = Arrays.stream(allowed).map(Operator::toString).toArray(String[]::new);
    return item.only(List.of("key", "operator", "values"))
        .get("operator")
        .required("use one of " + String.join(", ", choices))
        .oneOf(choices)
        .map(Operator::named);
  }

  private static List<Topology> podTerms(Field affinity, Topology.Kind kind) {
    return affinity.only(MODES).get(NodeTerm.REQUIRED).items().stream()
        .map(term -> new Topology(kind, labelKey(term.get("topologyKey"))))
        .toList();
  }

  private static List<Topology> spread(Field constraints) {
    List<Topology> binding = new ArrayList<>();
    for (Field item : constraints.items()) {
      String key = string(item.get("topologyKey").required("name a node label"));
      Optional<String> mode =
          item.get("whenUnsatisfiable")
              .required("use DoNotSchedule or ScheduleAnyway")
              .oneOf("DoNotSchedule", "ScheduleAnyway");
      if (mode.orElse("").equals("DoNotSchedule")) {
        binding.add(new Topology(Topology.Kind.SPREAD, key));
      }
    }
    return binding;
  }

  private static String labelKey(Field field) {
    String key = string(field.required("name a node label"));
    if (field.isPresent()) {
      Names.keyProblem(key).ifPresent(field::error);
    }
    return key;
  }

  private static String labelValue(Field field) {
    String value = string(field);
    Names.valueProblem(value).ifPresent(field::error);
    return value;
  }

  private static Toleration toleration(Field item) {
    item.only(List.of("key", "operator", "value", "effect", "tolerationSeconds"));
    String key = string(item.get("key"));
    String value = string(item.get("value"));
    Toleration.Operator operator =
        Toleration.Operator.named(choice(item.get("operator"), "Equal", "Exists", "Gt", "Lt"));
    boolean exists = operator == Toleration.Operator.EXISTS;
    String effect = choice(item.get("effect"), "NoSchedule", "PreferNoSchedule", "NoExecute");
    if (!key.isEmpty()) {
      Names.keyProblem(key).ifPresent(item.get("key")::error);
    } else if (!exists) {
      item.error("there is no key; name one, or use the operator Exists to tolerate every taint");
    }
    if (exists && !value.isEmpty()) {
      item.get("value").error("Exists takes no value; remove it, or use the operator Equal");
    } else if (operator.compares()) {
      if (Toleration.integer(value).isEmpty()) {
        item.get("value")
            .error(operator + " compares integers; write one in quotes, with no leading zero");
      }
    } else {
      Names.valueProblem(value).ifPresent(item.get("value")::error);
    }
    Field seconds = item.get("tolerationSeconds");
    if (seconds.isPresent() && !effect.equals("NoExecute")) {
      seconds.keyError("this needs the effect NoExecute; set that effect, or remove the limit");
    }
    return new Toleration(key, operator, value, Effect.named(effect), integer(seconds));
  }

  /** Empty text is as good as a missing field. */
  private static String choice(Field field, String... choices) {
    return field.raw().orElse("").isEmpty() ? "" : field.oneOf(choices).orElse("");
  }

  /**
   * The text of a string field, or "" if it is missing. kubectl types unquoted text by YAML 1.1, so
   * the API server refuses a value such as {@code yes}.
   */
  private static String string(Field field) {
    String text = field.raw().orElse("");
    if (isPlain(field) && (BOOLEAN.matcher(text).matches() || isNumber(text))) {
      field.error(
          "Kubernetes reads %s as a %s and refuses it here; write \"%s\""
              .formatted(text, isNumber(text) ? "number" : "boolean", text));
    }
    return text;
  }

  /** The value of an integer field, unless it is missing or refused. */
  private static OptionalLong integer(Field field) {
    String text = field.raw().orElse(null);
    if (text == null) {
      return OptionalLong.empty();
    }
    OptionalLong value =
        isPlain(field) && isNumber(text) ? whole(text.replace("_", "")) : OptionalLong.empty();
    if (value.isEmpty()) {
      field.error(Wording.quote(text) + " is not an integer; write digits, with no quotes or unit");
    }
    return value;
  }

  private static OptionalLong whole(String number) {
    try {
      return OptionalLong.of(
          number.matches("[-+]?0(?:[0-7]+|[xX].*)")
              ? Long.decode(number)
              : new BigDecimal(number).longValueExact());
    } catch (NumberFormatException | ArithmeticException e) {
      return OptionalLong.empty();
    }
  }

  private static boolean isNumber(String text) {
    return !text.startsWith("_") && NUMBER.matcher(text.replace("_", "")).matches();
  }

  private static boolean isPlain(Field field) {
    return field.node() instanceof Scalar scalar && scalar.plain();
  }
}
