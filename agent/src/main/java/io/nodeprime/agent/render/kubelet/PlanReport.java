package io.nodeprime.agent.render.kubelet;

import io.nodeprime.agent.render.systemd.Words;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Table;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A plan for people and for programs. What looks secret is hidden, unless the JSON is asked to show
 * it.
 */
public final class PlanReport {
  private static final List<String> SECRET_WORDS = List.of("password", "secret", "token", "header");
  private static final int WIDEST_COLUMN = 64;
  private static final String HIDDEN = "(hidden)";

  /** The name of a flag or a field, in any of the kubelet's files. */
  private static final String NAME = "(?<![\\w-])(?:--[\\w-]++|[\\w-]++(?=[\"']?\\s*[=:]))";

  /** A URL with a user or a query. */
  private static final String PRIVATE_URL = "://[^\\s@?]*+[@?]";

  private PlanReport() {}

  /** One line for the journal. */
  public static String summary(RenderPlan plan) {
    return "node "
        + plan.nodeName()
        + ", class "
        + plan.machineClass().name()
        + ": "
        + Wording.count(plan.merged().labels().size(), "label")
        + " and "
        + Wording.count(plan.merged().taints().size(), "taint")
        + " for the kubelet in "
        + plan.host()
            .root()
            .resolve(
                plan.host().delivery().lastingFiles().isEmpty()
                    ? RunFiles.ENVIRONMENT
                    : plan.host().delivery().place());
  }

  /** A file that holds a secret is hidden whole, since the value may be quoted in any way there. */
  public static String json(RenderPlan plan, boolean showSecrets) {
    MachineClass machineClass = plan.machineClass();
    List<Object> files = new ArrayList<>();
    plan.files()
        .forEach(
            (path, text) ->
                files.add(
                    Value.object("path", path)
                        .and("content", showSecrets || !holdsSecret(text) ? text : HIDDEN)));
    return Json.pretty(
        Value.object("class", machineClass.name())
            .and("nodeName", plan.nodeName())
            .and("platform", plan.host().platform())
            .and("kubeconfig", plan.kubeconfig())
            .and(
                "labels",
                Value.object("atRegistration", machineClass.registrationLabels())
                    .and("afterRegistration", machineClass.reservedLabels()))
            .and("annotations", machineClass.annotations())
            .and(
                "taints",
                Value.object("permanent", machineClass.taints())
                    .and("initial", machineClass.initialTaints())
                    .and("startup", machineClass.startup().taint().orElse(null))
                    .and("hold", machineClass.holdTaint().orElse(null)))
            .and(
                "kubeletArgs",
                plan.flags().stream()
                    .flatMap(flag -> (showSecrets ? flag.words() : safeWords(flag)).stream())
                    .toList())
            .and("files", files));
  }

  /** Each label and taint with the file and line that it comes from. */
  public static String text(RenderPlan plan) {
    MachineClass machineClass = plan.machineClass();
    Map<String, Map<String, String>> sections = new LinkedHashMap<>();
    Map<String, String> labels = new LinkedHashMap<>();
    plan.merged()
        .labels()
        .forEach((key, at) -> labels.put(key + "=" + at.value(), place(at.location())));
    sections.put("Labels at registration", labels);
    sections.put(
        "Labels after registration", rows(machineClass, Kind.LABEL, machineClass.reservedLabels()));
    Map<String, String> annotations = new TreeMap<>(machineClass.initialAnnotations());
    annotations.putAll(machineClass.annotations());
    annotations.replaceAll((key, value) -> Wording.quote(value));
    sections.put("Annotations", rows(machineClass, Kind.ANNOTATION, annotations));
    Map<String, String> taints = new LinkedHashMap<>();
    plan.merged()
        .taints()
        .forEach(
            (taint, at) -> taints.put(taint + " (" + role(machineClass, taint) + ")", place(at)));
    sections.put("Taints at registration", taints);

    StringBuilder out = new StringBuilder();
    out.append("Class  ").append(machineClass.name());
    out.append("\nNode   ").append(plan.nodeName());
    out.append("\nUnit   ").append(plan.host().unit());
    out.append(plan.host().hasUnit() ? "\n" : " (not found, so kubeadm's layout is assumed)\n");
    appendTables(sections, out);
    out.append("\nKubelet arguments in ").append(plan.host().delivery().place()).append('\n');
    for (Flag flag : plan.flags()) {
      out.append("  ").append(shown(flag)).append('\n');
    }
    out.append("\nFiles\n");
    plan.files().keySet().forEach(path -> out.append("  ").append(path).append('\n'));
    return out.toString();
  }

  private static void appendTables(Map<String, Map<String, String>> sections, StringBuilder out) {
    Table table = new Table(0, 0);
    for (Map<String, String> rows : sections.values()) {
      for (String entry : rows.keySet()) {
        if (entry.length() <= WIDEST_COLUMN) {
          table.fit(List.of("", entry));
        }
      }
    }
    sections.forEach(
        (title, rows) -> {
          out.append(rows.isEmpty() ? "" : "\n" + title + "\n");
          rows.forEach((entry, place) -> out.append(table.line(List.of("", entry, place)) + "\n"));
        });
  }

  private static Map<String, String> rows(
      MachineClass machineClass, Kind kind, Map<String, String> entries) {
    Map<String, String> rows = new LinkedHashMap<>();
    entries.forEach(
        (key, value) ->
            rows.put(
                key + "=" + value,
                place(HostKubelet.locationOf(machineClass, new Provenance.Entry(kind, key)))));
    return rows;
  }

  private static String role(MachineClass machineClass, Taint taint) {
    if (machineClass.taints().contains(taint)) {
      return "permanent";
    }
    if (machineClass.initialTaints().contains(taint)) {
      return "initial";
    }
    return machineClass.startupTaints().contains(taint) ? "startup" : "host's";
  }

  private static String place(Location location) {
    return new Location(location.file(), location.line(), 0).toString();
  }

  private static String shown(Flag flag) {
    return isSecret(flag)
        ? flag + "=" + HIDDEN
        : String.join(" ", flag.words().stream().map(Words::quote).toList());
  }

  private static List<String> safeWords(Flag flag) {
    return isSecret(flag) ? List.of(shown(flag)) : flag.words();
  }

  private static boolean isSecret(Flag flag) {
    return isSecretName(flag.name()) || flag.text().matches("(?s).*://.*[@?].*");
  }

  private static boolean holdsSecret(String text) {
    return Pattern.compile(PRIVATE_URL).matcher(text).find()
        || Pattern.compile(NAME)
            .matcher(text)
            .results()
            .anyMatch(name -> isSecretName(name.group()));
  }

  private static boolean isSecretName(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return SECRET_WORDS.stream().anyMatch(lower::contains) && !lower.contains("webhook");
  }
}
