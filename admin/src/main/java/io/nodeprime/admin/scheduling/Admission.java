package io.nodeprime.admin.scheduling;

import io.nodeprime.admin.scheduling.Placement.Reason;
import io.nodeprime.admin.scheduling.Placement.Verdict;
import io.nodeprime.admin.scheduling.PodSpec.Doubt;
import io.nodeprime.admin.scheduling.PodSpec.Role;
import io.nodeprime.document.Field;
import io.nodeprime.model.Effect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the DaemonSet controller and the API server's admission plugins add to a pod on its way in.
 * They are applied in Kubernetes' order, because eviction uses the first toleration that matches.
 *
 * @param enabled the plugins that the cluster is known to run
 * @param disabled those that it is known not to run
 * @param defaultSeconds how long DefaultTolerationSeconds lets a pod stay on a node that is down
 */
public record Admission(Set<Plugin> enabled, Set<Plugin> disabled, long defaultSeconds) {
  /** A cluster of which nothing is known. */
  public static final Admission USUAL = new Admission(Set.of(), Set.of(), 300);

  /** The plugins that change where a pod can run. */
  public enum Plugin {
    DEFAULT_SECONDS("DefaultTolerationSeconds"),
    /** Off in Kubernetes itself, but on in some managed clusters, such as those of EKS. */
    EXTENDED_RESOURCES("ExtendedResourceToleration"),
    RUNTIME_CLASS("RuntimeClass");

    private final String text;

    Plugin(String text) {
      this.text = text;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /**
   * What a RuntimeClass adds to each pod that names it:
   * https://github.com/kubernetes/kubernetes/blob/master/plugin/pkg/admission/runtimeclass/admission.go
   */
  public record RuntimeClass(
      String name, Map<String, String> nodeSelector, List<Toleration> tolerations) {
    static RuntimeClass read(Field object) {
      Field scheduling = object.get("scheduling").only(List.of("nodeSelector", "tolerations"));
      return new RuntimeClass(
          object.node().string("metadata", "name"),
          PodRulesReader.nodeSelector(scheduling.get("nodeSelector")),
          PodRulesReader.tolerations(scheduling.get("tolerations")));
    }

    /** The API server refuses a pod that selects another value of one of these labels. */
    Optional<Reason> conflictWith(PodRules rules) {
      for (String key : nodeSelector.keySet().stream().sorted().toList()) {
        String own = rules.nodeSelector().get(key);
        if (own != null && !own.equals(nodeSelector.get(key))) {
          return Optional.of(
              new Reason(
                  Verdict.BLOCKED,
                  "the API server refuses its pods: nodeSelector needs %s=%s, but RuntimeClass %s needs %s=%s"
                      .formatted(key, own, name, key, nodeSelector.get(key)),
                  "remove that label from the nodeSelector, or name another RuntimeClass"));
        }
      }
      return Optional.empty();
    }

    /**
     * The pod's tolerations and then these, without any that another covers. That changes which
     * comes first, and so when a pod is evicted.
     */
    List<Toleration> mergedInto(List<Toleration> own) {
      if (nodeSelector.isEmpty() && tolerations.isEmpty()) {
        return own;
      }
      List<Toleration> all = Stream.concat(own.stream(), tolerations.stream()).distinct().toList();
      List<Toleration> kept = new ArrayList<>(all);
      kept.removeIf(one -> all.stream().anyMatch(other -> !other.equals(one) && other.covers(one)));
      return kept;
    }
  }

  private static final String NODE = "node.kubernetes.io/";
  private static final List<String> NODE_DOWN = List.of("not-ready", "unreachable");
  private static final List<String> NODE_BUSY =
      List.of("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable");

  /**
   * The pod as the scheduler gets it. The DaemonSet controller picks its nodes before admission
   * runs, so the tolerations that admission adds for a resource or a RuntimeClass do not help a
   * DaemonSet.
   */
  PodSpec admit(PodSpec pod, Map<String, RuntimeClass> runtimeClasses) {
    boolean daemonSet = pod.role() == Role.DAEMONSET;
    PodRules rules = pod.role() == Role.DAEMON_POD ? pod.rules().onAnyOneNode() : pod.rules();
    List<Toleration> tolerations = new ArrayList<>(rules.tolerations());
    List<Doubt> doubts = new ArrayList<>();
    if (daemonSet) {
      addForDaemonSet(tolerations, pod.hostNetwork());
    } else {
      addDefaults(tolerations);
      pod.extendedResources().forEach(name -> addForResource(tolerations, doubts, name));
    }
    Optional<String> named = runtimeClassOf(pod);
    RuntimeClass runtime = named.map(runtimeClasses::get).orElse(null);
    if (runtime == null) {
      if (named.isPresent() && !daemonSet) {
        doubts.add(unknownRuntime(named.get()));
      }
      return pod.admitted(rules.withTolerations(tolerations), doubts, Optional.empty());
    }
    return pod.admitted(
        rules
            .withTolerations(daemonSet ? tolerations : runtime.mergedInto(tolerations))
            .withRuntimeSelector(runtime.nodeSelector()),
        doubts,
        runtime.conflictWith(rules));
  }

  /** The RuntimeClass that admission looks up for this pod. */
  public Optional<String> runtimeClassOf(PodSpec pod) {
    return disabled.contains(Plugin.RUNTIME_CLASS) ? Optional.empty() : pod.runtimeClass();
  }

  /**
   * https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/daemon/util/daemonset_util.go
   */
  private static void addForDaemonSet(List<Toleration> all, boolean hostNetwork) {
    NODE_DOWN.forEach(name -> put(all, Toleration.exists(NODE + name, Effect.NO_EXECUTE)));
    NODE_BUSY.forEach(name -> put(all, Toleration.exists(NODE + name, Effect.NO_SCHEDULE)));
    if (hostNetwork) {
      put(all, Toleration.exists(NODE + "network-unavailable", Effect.NO_SCHEDULE));
    }
  }

  private void addDefaults(List<Toleration> all) {
    for (String name : NODE_DOWN) {
      String key = NODE + name;
      if (!disabled.contains(Plugin.DEFAULT_SECONDS)
          && all.stream()
              .noneMatch(own -> own.coversKey(key) && own.coversEffect(Effect.NO_EXECUTE))) {
        all.add(
            Toleration.exists(key, Effect.NO_EXECUTE).withSeconds(OptionalLong.of(defaultSeconds)));
      }
    }
  }

  private void addForResource(List<Toleration> all, List<Doubt> doubts, String resource) {
    Plugin plugin = Plugin.EXTENDED_RESOURCES;
    Toleration toleration = Toleration.exists(resource, Effect.NO_SCHEDULE);
    if (enabled.contains(plugin)) {
      put(all, toleration);
    } else if (!disabled.contains(plugin)) {
      doubts.add(
          new Doubt(
              toleration,
              "the cluster runs the admission plugin " + plugin,
              "name that plugin in --enable-admission-plugins or --disable-admission-plugins"));
    }
  }

  private static Doubt unknownRuntime(String name) {
    return new Doubt(
        Toleration.EVERYTHING,
        "RuntimeClass " + name + " has a toleration for it",
        "add that RuntimeClass to the manifests");
  }

  private static void put(List<Toleration> all, Toleration added) {
    all.replaceAll(own -> own.differsOnlyInSeconds(added) ? added : own);
    if (!all.contains(added)) {
      all.add(added);
    }
  }
}
