package io.nodeprime.agent.render.settings;

import io.nodeprime.agent.render.kubelet.Flag;
import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.agent.render.settings.KubeletTrial.Complaint;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.model.KubeletFlags;
import io.nodeprime.model.KubeletSettings;
import io.nodeprime.model.MachineClass;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes out of a class the settings that the kubelet names as it refuses them. A class that worked
 * can stop working when the kubelet is upgraded and has lost a flag or a feature gate, or when the
 * host's configuration changes. A node that has joined must get its kubelet all the same.
 */
public final class RefusedSettings {
  private final List<String> dropped = new ArrayList<>();
  private MachineClass machineClass;

  public RefusedSettings(MachineClass whole, HostKubelet host, KubeletTrial kubelet)
      throws IOException {
    machineClass = whole;
    // The kubelet may name only the first fault. Each round drops something, or is the last.
    for (int before = -1; before < dropped.size() && machineClass.kubelet().hasFlagsOrFields(); ) {
      before = dropped.size();
      if (kubelet.ask(KubeletInput.of(machineClass, host))
          instanceof KubeletTrial.Refused refused) {
        machineClass = machineClass.with(without(refused.complaint()));
      }
    }
  }

  public MachineClass machineClass() {
    return machineClass;
  }

  /** The names of the flags, fields and feature gates that were taken out. */
  public List<String> dropped() {
    return dropped;
  }

  private KubeletSettings without(Complaint complaint) {
    KubeletSettings all = machineClass.kubelet();
    List<String> flags = new ArrayList<>();
    // The flags that give the node its identity come after these, and always stay.
    for (Flag flag : HostKubelet.flagsOf(machineClass).subList(0, all.flags().size())) {
      if (flag.name().equals(KubeletFlags.FEATURE_GATES)) {
        List<String> gates = new ArrayList<>();
        for (String gate : flag.text().split(",", -1)) {
          String name = gate.split("=", 2)[0].strip();
          if (!name.isEmpty() && keeps(name, complaint.names(name))) {
            gates.add(gate);
          }
        }
        flags.add(flag + "=" + String.join(",", gates));
      } else if (keeps(flag.toString(), complaint.names(flag.toString()))) {
        flags.addAll(flag.words());
      }
    }
    return new KubeletSettings(
        flags,
        without("", all.config(), complaint),
        without("", all.uncheckedConfig(), complaint),
        all.reserved(),
        all.providerId(),
        all.nodeIp(),
        all.hostnameOverride(),
        all.taintsVia());
  }

  private Mapping without(String prefix, Value fields, Complaint complaint) {
    Map<String, Value> kept = new LinkedHashMap<>();
    for (Map.Entry<String, Value> field : fields.map().entrySet()) {
      String path = prefix + field.getKey();
      if (field.getValue() instanceof Mapping) {
        kept.put(field.getKey(), without(path + ".", field.getValue(), complaint));
      } else if (keeps(path, complaint.namesField(path))) {
        kept.put(field.getKey(), field.getValue());
      }
    }
    return (Mapping) Value.of(kept);
  }

  private boolean keeps(String name, boolean named) {
    if (named) {
      dropped.add(name);
    }
    return !named;
  }
}
