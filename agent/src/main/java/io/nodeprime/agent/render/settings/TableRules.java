package io.nodeprime.agent.render.settings;

import io.nodeprime.agent.render.settings.Findings.When;
import io.nodeprime.agent.render.settings.Setting.SetBy;
import io.nodeprime.problem.Spelling;
import io.nodeprime.source.spec.KubeletField;
import io.nodeprime.source.spec.KubeletReleases;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;

/** The checks that the two tables describe: flags' types, feature gates, ranges and choices. */
record TableRules(EffectiveSettings settings, Findings findings) {
  void check() {
    for (EffectiveSettings.BadFlag bad : settings.badFlags()) {
      findings.add(When.ALWAYS, "it cannot read the value", "write " + bad.wanted(), bad.flag());
    }
    for (Setting gate : settings.everyGate()) {
      String name = gate.keyIn(EffectiveSettings.GATES);
      // uncheckedConfig is the place for a gate that is newer than we know.
      if (gate.setBy() != SetBy.UNCHECKED || KubeletReleases.knowsGate(name)) {
        Optional<String> doubt = KubeletReleases.doubtAboutGate(name, gate.isOn());
        if (doubt.isPresent()) {
          findings.addDoubt(When.BY_RELEASE, doubt.get(), gate);
        }
      }
    }
    for (Map.Entry<String, KubeletField> field : KubeletField.byPath().entrySet()) {
      Setting setting = settings.get(field.getKey());
      if (setting.setBy() != SetBy.DEFAULT) {
        gate(setting, field.getValue());
        range(setting, field.getValue());
        choice(setting, field.getValue());
      }
    }
  }

  private void gate(Setting setting, KubeletField field) {
    Optional<String> name = field.note("gate");
    if (name.isPresent() && !isDefault(setting)) {
      requireGate(name.get(), setting);
    }
  }

  /** Reports a setting that is in use while its feature gate is off. */
  void requireGate(String name, Setting setting) {
    Setting gate = settings.gate(name);
    if (!gate.isOn()) {
      findings.add(
          When.BY_RELEASE,
          setting.path() + " needs the feature gate " + name,
          "turn that on under featureGates, or remove the setting",
          setting,
          gate);
    }
  }

  private static boolean isDefault(Setting setting) {
    Setting usual = EffectiveSettings.defaultOf(setting.path());
    if (!usual.isSet()) {
      return !setting.isSet();
    }
    return setting.isOn() == usual.isOn() && setting.amount().compareTo(usual.amount()) == 0;
  }

  private void range(Setting setting, KubeletField field) {
    Optional<String> range = field.note("range");
    Optional<BigDecimal> amount = Setting.amountOf(setting.text());
    if (range.isEmpty() || amount.isEmpty()) {
      return;
    }
    String[] ends = range.get().split("\\.\\.", -1);
    if (amount.get().compareTo(Setting.amountOf(ends[0]).orElseThrow()) < 0
        || amount.get().compareTo(Setting.amountOf(ends[1]).orElse(amount.get())) > 0) {
      findings.add(
          when(field),
          setting.shown() + " is out of range",
          "use " + ends[0] + (ends[1].isEmpty() ? " or more" : " to " + ends[1]),
          setting);
    }
  }

  /** The reader has checked those under {@code config}; those under uncheckedConfig may be new. */
  private void choice(Setting setting, KubeletField field) {
    if (!field.choices().isEmpty()
        && !field.choices().contains(setting.text())
        && setting.setBy() != SetBy.UNCHECKED) {
      findings.add(
          when(field),
          "it has no such " + setting.path(),
          Spelling.fix(setting.text(), field.choices()),
          setting);
    }
  }

  private static When when(KubeletField field) {
    return field.note("late").isPresent()
        ? When.LATER
        : field.note("newer").isPresent() ? When.BY_RELEASE : When.ALWAYS;
  }
}
