package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.admin.cluster.ClusterObjects;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.manifests.Manifests;
import io.nodeprime.admin.manifests.Manifests.ManifestObject;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.AgentKind;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.PodAgent;
import io.nodeprime.source.published.Rollout;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How a new Node of a class with {@code agent: Pod} gets its startup taint: from the class's
 * MutatingAdmissionPolicy where the cluster has those, and else from its pool's own definition.
 */
public final class NodeRegistration {
  private static final String GROUP = "/apis/admissionregistration.k8s.io/";
  private static final String POLICIES = "mutatingadmissionpolicies";

  private final KubernetesClient client;
  private final Templates templates;
  private boolean discovered;
  private Optional<String> version = Optional.empty();

  /** The server has stored a mutation, and has not applied it. */
  private boolean ignored;

  NodeRegistration(KubernetesClient client, Templates templates) {
    this.client = client;
    this.templates = templates;
  }

  /** What the user must do where nothing mutates a new Node. */
  public static String byPool(PodAgent pod) {
    return pod.startup()
        .taint()
        .map(
            taint ->
                "the pool's own definition must register the startup taint %s; 'nodeprime autoscaler' prints how"
                    .formatted(taint))
        .orElse(
            "a new node has only the taints of the pool's own definition until its agent's pod runs");
  }

  /** The version at which the cluster serves MutatingAdmissionPolicy, if it does. */
  Optional<String> version() {
    if (!discovered) {
      version = Stream.of("v1", "v1beta1").filter(this::serves).findFirst();
      discovered = true;
    }
    return version;
  }

  private boolean serves(String candidate) {
    return new ClusterReader(client)
        .get(GROUP + candidate, List.of("resources/name")).stream()
            .flatMap(found -> found.list("resources").stream())
            .anyMatch(resource -> resource.string("name").equals(POLICIES));
  }

  /** The path of the cluster's mutating policies. */
  Optional<String> collection() {
    return version().map(served -> GROUP + served + "/" + POLICIES);
  }

  boolean isByAdmission() {
    return version().isPresent() && !ignored;
  }

  /**
   * The class's mutation and its binding, whatever its agent. Empty if the cluster has no such
   * kind.
   */
  List<ManifestObject> objects(Rollout rollout) throws IOException {
    Manifests manifests = new Manifests(templates, List.of(rollout), Set.of(AgentKind.POD));
    return version().isEmpty()
        ? List.of()
        : ManifestObject.split(manifests.podAdmission(version().get()));
  }

  /** Those of {@link #objects} that the cluster has. */
  List<ManifestObject> installed(Rollout rollout) throws IOException {
    return objects(rollout).stream()
        .filter(object -> new ClusterObjects(client).isSeen(object.tree()))
        .toList();
  }

  /** Waits until a new Node would get what this rollout's mutation gives. */
  void awaitInForce(Rollout rollout, Progress progress) throws InterruptedException {
    String expected = Manifests.admitted(rollout);
    for (PodAgent pod : rollout.podAgents()) {
      if (isByAdmission() && !await(pod, expected::equals)) {
        ignored = true;
        progress.line(
            "warning: the API server stores mutating policies but does not apply them; until its MutatingAdmissionPolicy feature gate and plugin are on, "
                + byPool(pod));
      }
    }
  }

  /** Deletes these mutations, and waits until new Nodes of these classes are left alone. */
  void remove(List<ManifestObject> mutations, List<PodAgent> pods)
      throws IOException, InterruptedException {
    if (mutations.isEmpty()) {
      return;
    }
    mutations.forEach(object -> new ClusterObjects(client).delete(object.tree()));
    Thread.sleep(PolicyInstaller.SETTLE.toMillis());
    for (PodAgent pod : pods) {
      if (!await(pod, String::isEmpty)) {
        throw new IOException(
            "admission still taints new nodes, so their agents keep their rights; see whether another class selects them, and run this again");
      }
    }
  }

  /**
   * Whether the pool's own definition may list the startup taint. It must unless admission gives
   * it, and a Karpenter NodePool must even then.
   */
  boolean mayBeByPool(PodAgent pod) {
    String karpenter = NodeTemplate.Owner.KARPENTER.poolLabel;
    return admitted(pod).orElse("").isEmpty()
        || pod.nodeSelector().containsKey(karpenter)
        || new ClusterReader(client)
            .nodesOf(pod).stream().anyMatch(node -> node.labels().containsKey(karpenter));
  }

  /**
   * Waits until admission's note on a new Node passes the test, and returns false if it never does.
   * A user whose dry run is refused has only {@link PolicyInstaller#SETTLE} to go by.
   */
  private boolean await(PodAgent pod, Predicate<String> test) throws InterruptedException {
    Countdown limit = new Countdown(PolicyInstaller.PROOF_LIMIT);
    do {
      if (admitted(pod).map(test::test).orElse(true)) {
        return true;
      }
    } while (limit.tick());
    return false;
  }

  /** Admission's note on a Node that is created in a dry run. Empty if the dry run is refused. */
  private Optional<String> admitted(PodAgent pod) {
    String probe =
        Json.compact(
            Value.object("apiVersion", "v1")
                .and("kind", "Node")
                .and(
                    "metadata",
                    Map.of("generateName", "nodeprime-probe-", "labels", pod.nodeSelector())));
    try {
      Value node = Json.read(client.raw("/api/v1/nodes?dryRun=All", "POST", probe));
      return Optional.of(node.string("metadata", "annotations", PodAgent.ADMITTED));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() / 100 != 4) {
        throw failure;
      }
      return Optional.empty();
    }
  }
}
