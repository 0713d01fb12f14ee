package io.nodeprime.e2e.owner;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.model.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Each owner's pool file, what it gives the kubelet, and what it does to a Node and when. */
enum StandInOwner {
  MCM {
    @Override
    String file(String name, Template pool) {
      return """
          {apiVersion: machine.sapcloud.io/v1alpha1, kind: MachineDeployment, metadata: {name: %s},
           spec: {template: {spec: {nodeTemplate: {metadata: {labels: %s}, spec: {taints: %s}}}}}}
          """
          .formatted(name, pool.labelsJson(), pool.taintsJson(Map.of()));
    }

    /** An edit of labels or taints does not wake it. */
    @Override
    boolean wakesFor(Node before, Node now) {
      return !statuses(before).equals(statuses(now));
    }

    /** It writes its record only if something differed. */
    @Override
    void apply(String name, Template pool, Node node) {
      JsonNode record =
          Documents.json(node.getMetadata().getAnnotations().getOrDefault(MCM_RECORD, "{}"));
      List<String> labels = new ArrayList<>();
      record.at("/metadata/labels").fieldNames().forEachRemaining(labels::add);
      List<String> slots =
          record
              .at("/spec/taints")
              .valueStream()
              .map(taint -> taint.get("key").asText() + ":" + taint.get("effect").asText())
              .toList();
      Template before = Template.on(node);
      boolean dropped = sync(node, pool, labels, slots);
      if (dropped || !before.equals(Template.on(node))) {
        node.getMetadata()
            .getAnnotations()
            .put(
                MCM_RECORD,
                "{\"metadata\":{\"labels\":%s},\"spec\":{\"taints\":%s}}"
                    .formatted(pool.labelsJson(), pool.taintsJson(Map.of())));
      }
    }
  },

  CLUSTER_API {
    @Override
    String file(String name, Template pool) {
      return """
          {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, metadata: {name: %s},
           spec: {template: {metadata: {labels: %s}, spec: {taints: %s}}}}
          """
          .formatted(name, pool.labelsJson(), pool.taintsJson(Map.of("propagation", "Always")));
    }

    @Override
    Template flags(String name, Template pool) {
      return Template.of(UNINITIALIZED);
    }

    @Override
    boolean wakesFor(Node before, Node now) {
      return true;
    }

    @Override
    void apply(String name, Template pool, Node node) {
      Map<String, String> notes = node.getMetadata().getAnnotations();
      String labels = "cluster.x-k8s.io/labels-from-machine";
      String taints = "cluster.x-k8s.io/taints-from-machine";
      sync(
          node,
          pool,
          List.of(notes.getOrDefault(labels, "").split(",")),
          List.of((notes.getOrDefault(taints, "") + "," + UNINITIALIZED).split(",")));
      notes.put(labels, String.join(",", pool.labels().keySet()));
      notes.put(
          taints,
          pool.taints().stream()
              .map(taint -> taint.slot().toString())
              .collect(Collectors.joining(",")));
    }
  },

  /** On AWS, where it gives the kubelet the NodePool's labels and taints. */
  KARPENTER {
    @Override
    String file(String name, Template pool) {
      return KARPENTER_CUSTOM.file(name, pool);
    }

    @Override
    Template flags(String name, Template pool) {
      Template flags =
          Template.of(
              "karpenter.sh/nodepool=%s %s=true %s %s"
                  .formatted(name, LEAVES_TAINTS, UNREGISTERED, TestMachine.STARTUP));
      flags.labels().putAll(pool.labels());
      flags.taints().addAll(pool.taints());
      return flags;
    }

    @Override
    void apply(String name, Template pool, Node node) {
      KARPENTER_CUSTOM.apply(name, pool, node);
    }
  },

  /** With the image family Custom, where it gives the kubelet nothing. */
  KARPENTER_CUSTOM {
    @Override
    String file(String name, Template pool) {
      return """
          {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s},
           spec: {template: {metadata: {labels: %s}, spec: {taints: %s,
             startupTaints: [{key: nodeprime.io/uninitialized, effect: NoSchedule}]}}}}
          """
          .formatted(name, pool.labelsJson(), pool.taintsJson(Map.of()));
    }

    /** It registers a Node once, and never looks at its labels or taints again. */
    @Override
    void apply(String name, Template pool, Node node) {
      Map<String, String> labels = node.getMetadata().getLabels();
      if (labels.putIfAbsent("karpenter.sh/registered", "true") == null) {
        labels.put("karpenter.sh/nodepool", name);
        Set<Taint> missing = new TreeSet<>(pool.taints());
        missing.add(Taint.parse(TestMachine.STARTUP));
        List<Taint.Slot> present = Template.taintsOf(node).stream().map(Taint::slot).toList();
        missing.removeIf(
            taint -> present.contains(taint.slot()) || labels.containsKey(LEAVES_TAINTS));
        sync(node, new Template(pool.labels(), missing), List.of(), List.of(UNREGISTERED));
      }
    }
  },

  NONE {
    @Override
    String file(String name, Template pool) {
      return TestMachine.classYaml(
          name, "labels: %s\ntaints: %s".formatted(pool.labelsJson(), pool.taintsJson(Map.of())));
    }

    @Override
    void apply(String name, Template pool, Node node) {}
  };

  static final String MCM_RECORD = "node.machine.sapcloud.io/last-applied-anno-labels-taints";
  static final String MCM_HOLD = "node.gardener.cloud/critical-components-not-ready=:NoSchedule";
  private static final String UNINITIALIZED = "node.cluster.x-k8s.io/uninitialized:NoSchedule";
  private static final String UNREGISTERED = "karpenter.sh/unregistered:NoExecute";
  private static final String LEAVES_TAINTS = "karpenter.sh/do-not-sync-taints";

  /** The pool as its user writes it. */
  abstract String file(String name, Template pool);

  /** Changes this copy of the Node as one sync of the owner does. */
  abstract void apply(String name, Template pool, Node node);

  /** What it gives the kubelet of a new machine. */
  Template flags(String name, Template pool) {
    return new Template(Map.of(), Set.of());
  }

  /**
   * Whether this change of a Node makes it sync, besides its first sight and an edit of the pool.
   */
  boolean wakesFor(Node before, Node now) {
    return false;
  }

  boolean isKarpenter() {
    return this == KARPENTER || this == KARPENTER_CUSTOM;
  }

  /**
   * Sets the pool's keys, and removes the listed ones that it lacks. Returns whether there are any.
   */
  private static boolean sync(
      Node node, Template pool, List<String> listedLabels, List<String> listedSlots) {
    List<String> slots = pool.taints().stream().map(taint -> taint.slot().toString()).toList();
    node.getMetadata().getLabels().keySet().removeAll(listedLabels);
    node.getMetadata().getLabels().putAll(pool.labels());
    List<Taint> taints = new ArrayList<>(Template.taintsOf(node));
    taints.removeIf(
        taint ->
            !pool.taints().contains(taint)
                && (listedSlots.contains(taint.slot().toString())
                    || slots.contains(taint.slot().toString())));
    pool.taints().stream().filter(taint -> !taints.contains(taint)).forEach(taints::add);
    setTaints(node, taints);
    return !pool.labels().keySet().containsAll(listedLabels) || !slots.containsAll(listedSlots);
  }

  static void setTaints(Node node, List<Taint> taints) {
    if (!taints.equals(Template.taintsOf(node))) {
      node.getSpec()
          .setTaints(
              taints.stream()
                  .map(
                      taint ->
                          new TaintBuilder()
                              .withKey(taint.key())
                              .withValue(taint.value())
                              .withEffect(taint.effect().toString())
                              .build())
                  .toList());
    }
  }

  private static List<String> statuses(Node node) {
    return node.getStatus().getConditions().stream()
        .map(each -> each.getType() + each.getStatus())
        .sorted()
        .toList();
  }
}
