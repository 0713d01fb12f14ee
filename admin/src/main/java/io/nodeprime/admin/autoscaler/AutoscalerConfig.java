package io.nodeprime.admin.autoscaler;

import io.nodeprime.document.Value;
import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What an autoscaler must be told about one class.
 *
 * @param fields what goes into the pool's definition
 * @param notes what must be done elsewhere, such as in the autoscaler's flags, one line each
 * @param warnings what the class has and the fields cannot express
 */
public record AutoscalerConfig(Value fields, List<String> notes, List<Problem> warnings) {
  /** Collects the notes and warnings, starting with those that every format has. */
  static final class Builder {
    private final MachineClass machineClass;
    private final List<String> notes = new ArrayList<>();
    private final List<Problem> warnings = new ArrayList<>();

    Builder(MachineClass machineClass) {
      this.machineClass = machineClass;
      for (String key : machineClass.allLabels().keySet()) {
        if (machineClass.provenance().isPerInstance(Entry.label(key))
            && !Autoscaler.isMachineLabel(key)) {
          leaveOutLabel(
              key, "its value is known only once the machine runs", "give it a fixed value");
        }
      }
      for (Taint taint : machineClass.taints()) {
        if (NewNode.varies(taint, machineClass)) {
          warn(
              Entry.taint(taint),
              "the taint %s is given with no value, as that is known only once the machine runs; tolerate it with Exists"
                  .formatted(taint.slot()));
        }
      }
    }

    void note(String line) {
      notes.add(line);
    }

    void leaveOutLabel(String key, String reason, String fix) {
      warn(
          Entry.label(key),
          "the label %s is left out, as %s, so no node is launched for a pod that selects it; select %s instead, or %s"
              .formatted(key, reason, MachineClass.CLASS_LABEL, fix));
    }

    void warn(Entry entry, String message) {
      machineClass
          .provenance()
          .of(entry)
          .ifPresentOrElse(
              origin -> warnings.add(Problem.warning(origin.location(), origin.field(), message)),
              () -> warn(message));
    }

    /** A warning about the class as a whole. */
    void warn(String message) {
      warnings.add(Problem.warning(Location.of("class " + machineClass.name()), "", message));
    }

    /** The tag or annotation of this key that the pool file has already. */
    Optional<String> hint(String key) {
      return machineClass.provenance().template().map(template -> template.hints().get(key));
    }

    /**
     * The least that a released node has of each resource that a gate waits for, in whole units.
     */
    SortedMap<String, BigDecimal> resources() {
      SortedMap<String, BigDecimal> least = new TreeMap<>();
      for (Gate gate : machineClass.startup().gates()) {
        if (gate.check() instanceof Check.Resource resource) {
          least.merge(
              resource.name(),
              resource.atLeast().setScale(0, RoundingMode.CEILING),
              BigDecimal::max);
        }
      }
      return least;
    }

    /** As {@link #resources}, for the devices of each DRA driver. */
    SortedMap<String, BigDecimal> draDevices() {
      SortedMap<String, BigDecimal> least = new TreeMap<>();
      for (Gate gate : machineClass.startup().gates()) {
        if (gate.check() instanceof Check.DraDriver driver) {
          least.merge(driver.name(), BigDecimal.valueOf(driver.atLeast()), BigDecimal::max);
        }
      }
      return least;
    }

    /** Sets an amount from a gate, unless the pool file has one, which is likely the exact one. */
    void amount(Map<String, String> fields, String key, String resource, BigDecimal least) {
      Optional<String> given = hint(key);
      fields.put(key, given.orElse(least.toPlainString()));
      if (given.isEmpty()) {
        note(
            "The amount of "
                + resource
                + " is the least that its gate accepts. Raise it if a node has more.");
      }
    }

    AutoscalerConfig finish(Object fields) {
      return new AutoscalerConfig(Value.of(fields), List.copyOf(notes), List.copyOf(warnings));
    }
  }
}
