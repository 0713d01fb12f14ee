package io.nodeprime.source.spec;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.model.Check;
import io.nodeprime.model.Names;
import io.nodeprime.model.Quantity;
import io.nodeprime.problem.Wording;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads what a gate looks at, for each kind of gate. */
final class CheckReader {
  static final List<String> KINDS =
      List.of(
          "daemonSet",
          "resource",
          "draDriver",
          "csiDriver",
          "condition",
          "label",
          "taintGone",
          "systemdUnit",
          "file",
          "exec",
          "http");
  static final List<String> RESOURCE_FIELDS = List.of("name", "atLeast");
  static final List<String> CONDITION_FIELDS = List.of("type", "status");

  private static final List<String> STATUSES = List.of("True", "False", "Unknown");
  private static final String UNIT = "[\\w:\\\\][\\w:.@\\\\-]{0,254}";
  private static final int MAX_PORT = 65_535;

  private CheckReader() {}

  static Optional<Check> read(String kind, Field field) {
    if (!field.required("say what the gate waits for").isPresent()) {
      return Optional.empty();
    }
    return switch (kind) {
      case "daemonSet" -> daemonSet(field);
      case "resource" -> resource(field);
      case "draDriver" -> draDriver(field);
      case "csiDriver" -> driverName(field).map(Check.CsiDriver::new);
      case "condition" -> condition(field);
      case "label" -> label(field);
      case "taintGone" ->
          field.check(field.text(), CheckReader::taintKeyProblem).map(Check.TaintGone::new);
      case "systemdUnit" -> unit(field).map(Check.SystemdUnit::new);
      case "file" ->
          field
              .matching(field.text("/x"), "/[^\\x00]*", "an absolute path; start it with /")
              .map(Check.File::new);
      case "exec" -> exec(field);
      case "http" -> http(field);
      default -> throw new IllegalArgumentException(kind);
    };
  }

  static Optional<String> unit(Field field) {
    return field.matching(field.text(), UNIT, "a unit's name; write it as in containerd.service");
  }

  private static Optional<String> driverName(Field field) {
    return field.check(
        field.text(), name -> Names.objectNameProblem(name.toLowerCase(Locale.ROOT)));
  }

  /** A gate's target stands by itself, or under the first of these keys of a mapping. */
  private static Field target(Field field, List<String> keys, String fix) {
    return field.node() instanceof Mapping
        ? field.only(keys).get(keys.get(0)).required(fix)
        : field;
  }

  private static Optional<Check> draDriver(Field field) {
    Optional<String> name = driverName(target(field, RESOURCE_FIELDS, "name the driver"));
    Optional<String> count = Optional.of("1");
    if (field.node().has("atLeast")) {
      Field atLeast = field.get("atLeast");
      count =
          atLeast.matching(
              atLeast.text("1"),
              "[1-9]\\d{0,8}",
              "a number of devices; write a whole number above zero");
    }
    return count.flatMap(
        least -> name.map(text -> new Check.DraDriver(text, Integer.parseInt(least))));
  }

  private static Optional<Check> daemonSet(Field field) {
    return field
        .check(field.text("x/x"), CheckReader::daemonSetProblem)
        .map(text -> text.split("/", 2))
        .map(parts -> new Check.DaemonSet(parts[0], parts[1]));
  }

  private static Optional<String> daemonSetProblem(String text) {
    String[] parts = text.split("/", -1);
    return parts.length == 2
        ? Names.objectNameProblem(parts[0]).or(() -> Names.objectNameProblem(parts[1]))
        : not(text, "namespace/name; write it as in kube-system/cilium");
  }

  private static Optional<Check> resource(Field field) {
    Field nameField = target(field, RESOURCE_FIELDS, "name the resource");
    Optional<BigDecimal> amount = Optional.of(BigDecimal.ONE);
    if (field.node().has("atLeast")) {
      Field atLeast = field.get("atLeast");
      amount =
          atLeast.parse(
              atLeast.text("1"),
              text -> Quantity.parse(text).filter(number -> number.signum() > 0),
              "a quantity above zero; write it as in 1, 500m or 2Gi");
    }
    Optional<String> name = nameField.check(nameField.text(), Names::keyProblem);
    return amount.flatMap(least -> name.map(text -> new Check.Resource(text, least)));
  }

  private static Optional<Check> condition(Field field) {
    Field typeField = target(field, CONDITION_FIELDS, "name the condition");
    Optional<String> status =
        field.node().has("status") ? status(field.get("status")) : Optional.of("True");
    Optional<String> type = typeField.check(typeField.text(), Names::keyProblem);
    return status.flatMap(wanted -> type.map(text -> new Check.Condition(text, wanted)));
  }

  private static Optional<Check> label(Field field) {
    if (field.node() instanceof Mapping) {
      field.error("this is a mapping; write the label as KEY=VALUE, or KEY for any value");
      return Optional.empty();
    }
    return field
        .check(field.text(), CheckReader::labelProblem)
        .map(text -> text.split("=", 2))
        .map(parts -> new Check.Label(parts[0], Stream.of(parts).skip(1).findFirst()));
  }

  private static Optional<String> labelProblem(String text) {
    String[] parts = text.split("=", 2);
    return Names.keyProblem(parts[0])
        .or(() -> Names.valueProblem(parts.length == 2 ? parts[1] : ""));
  }

  /** Any letter case, since a tool that rewrites the YAML turns an unquoted False into false. */
  private static Optional<String> status(Field field) {
    return field.parse(
        field.constant(),
        word -> STATUSES.stream().filter(word::equalsIgnoreCase).findFirst(),
        "a status; use " + Wording.either(STATUSES));
  }

  private static Optional<String> taintKeyProblem(String key) {
    return key.contains(":") || key.contains("=")
        ? not(key, "a taint's key; leave out the value and effect")
        : Names.keyProblem(key);
  }

  private static Optional<Check> exec(Field field) {
    if (!(field.node() instanceof Value.Sequence)) {
      field.error(
          "this is not a list, and no shell reads it; write the arguments as in [nvidia-smi, -L]");
      return Optional.empty();
    }
    List<Field> items = field.items();
    List<String> command = new ArrayList<>();
    for (Field item : items) {
      item.check(item.textAsTyped(), CheckReader::argumentProblem).ifPresent(command::add);
    }
    if (command.size() < items.size()) {
      return Optional.empty();
    }
    if (command.isEmpty() || command.get(0).isBlank()) {
      field.error("the command is empty; name a program");
      return Optional.empty();
    }
    if (command.get(0).contains(" ")) {
      items.get(0).warn("the program's name holds a space; put a comma between arguments");
    }
    return Optional.of(new Check.Exec(command));
  }

  private static Optional<String> argumentProblem(String argument) {
    return argument.indexOf('\0') < 0
        ? Optional.empty()
        : Optional.of("an argument cannot hold a NUL character; remove it");
  }

  /** The message leaves the URL out, since it may hold a token. */
  private static Optional<Check> http(Field field) {
    Optional<String> text = field.text();
    Optional<URI> url = text.flatMap(CheckReader::url);
    if (url.isEmpty() && text.isPresent() && field.isStandIn()) {
      url = url("http://localhost/");
    }
    if (text.isPresent() && url.isEmpty()) {
      field.error("this is not an http or https URL; write it as in http://127.0.0.1:9879/healthz");
    } else if (url.isPresent() && url.get().getRawUserInfo() != null) {
      field.error(
          "a user and password in the URL are never sent; remove them, or use an exec gate");
    }
    return url.map(Check.Http::new);
  }

  private static Optional<URI> url(String text) {
    try {
      return Optional.of(new URI(text))
          .filter(url -> "http".equals(url.getScheme()) || "https".equals(url.getScheme()))
          .filter(url -> url.getHost() != null && url.getPort() <= MAX_PORT);
    } catch (URISyntaxException malformed) {
      return Optional.empty();
    }
  }

  private static Optional<String> not(String text, String whatAndFix) {
    return Optional.of(Wording.quote(text) + " is not " + whatAndFix);
  }
}
