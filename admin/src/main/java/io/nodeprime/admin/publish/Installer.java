package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.admin.cluster.ClusterObjects;
import io.nodeprime.admin.manifests.ManifestObject;
import io.nodeprime.admin.manifests.Manifests;
import io.nodeprime.document.Value;
import io.nodeprime.model.Delegate;
import io.nodeprime.source.published.Rollout;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Brings the policies and roles in line with a rollout. It grants nothing before the policies are
 * enforced, and writes only what differs.
 */
record Installer(KubernetesClient client, Templates templates, Progress progress) {
  private static final Duration PROOF_LIMIT = Duration.ofSeconds(30);

  /**
   * Each API server takes up new policies once a second, and only one of them answers the probe.
   */
  static final Duration SETTLE = Duration.ofSeconds(2);

  /** An object to write, and the version that it replaces. */
  record Outdated(ManifestObject object, Optional<String> version) {}

  /** In the order in which they are applied. */
  List<Outdated> outdated(Rollout rollout) throws IOException {
    Manifests manifests = new Manifests(templates, List.of(rollout));
    List<Outdated> outdated = new ArrayList<>();
    for (ManifestObject object :
        ManifestObject.split(
            manifests.policies()
                + manifests.lane()
                + admission(manifests)
                + manifests.publishedClasses()
                + manifests.grant())) {
      Optional<Value> live =
          object.kind().equals("ConfigMap")
              ? Optional.of(object.tree())
              : objects().get(object.tree());
      if (live.filter(found -> ClusterObjects.holds(found, object.tree())).isEmpty()) {
        outdated.add(
            new Outdated(object, live.map(found -> found.string("metadata", "resourceVersion"))));
      }
    }
    return outdated;
  }

  /** The ConfigMap is the first thing written, and needs this. */
  void makeNamespace() throws IOException {
    for (ManifestObject object :
        ManifestObject.split(new Manifests(templates, List.of()).publishedClasses())) {
      if (object.kind().equals("Namespace") && objects().get(object.tree()).isEmpty()) {
        objects().apply(object.tree(), Optional.empty());
      }
    }
  }

  void install(Rollout rollout, RolloutStore store) throws IOException, InterruptedException {
    while (true) {
      try {
        List<Outdated> outdated = outdated(rollout);
        // With the versions read before this check, a run that was overtaken cannot undo a later
        // one's policy.
        store.requireUnchanged();
        apply(outdated);
        return;
      } catch (KubernetesClientException failure) {
        if (failure.getCode() != 409) {
          throw failure;
        }
      }
    }
  }

  private void apply(List<Outdated> outdated) throws IOException, InterruptedException {
    boolean proven = false;
    for (Outdated each : outdated) {
      if (each.object().kind().startsWith("ClusterRole") && !proven) {
        proveEnforcement();
        proven = true;
      }
      objects().apply(each.object().tree(), each.version());
      progress.line("applied " + each.object());
    }
  }

  /**
   * A MutatingAdmissionPolicy that {@code manifests --admission} made would go on adding what the
   * class has dropped.
   */
  private String admission(Manifests manifests) throws IOException {
    for (String version : List.of("v1", "v1beta1")) {
      String yaml = manifests.admission(version);
      if (objects().get(ManifestObject.split(yaml).get(0).tree()).isPresent()) {
        return yaml;
      }
    }
    return "";
  }

  /**
   * The API server takes up policies in the order in which they were written. So once it enforces
   * one more, which refuses a dry run of ours, it enforces the real ones. Those cannot be tried
   * before the grant.
   */
  private void proveEnforcement() throws IOException, InterruptedException {
    String name = "nodeprime-probe-" + UUID.randomUUID();
    List<ManifestObject> probe =
        ManifestObject.split(templates.fill("manifests/probe.yaml.ftl", Map.of("name", name)));
    try {
      probe.forEach(object -> objects().apply(object.tree(), Optional.empty()));
      Countdown limit = new Countdown(PROOF_LIMIT);
      while (!isRefused(name)) {
        if (!limit.tick()) {
          throw new IOException(
              "the API server does not enforce admission policies, so nothing was granted; turn its ValidatingAdmissionPolicy plugin on");
        }
      }
    } finally {
      probe.forEach(object -> objects().delete(object.tree()));
    }
    Thread.sleep(SETTLE.toMillis());
    progress.line("a dry run shows that the policies are enforced");
  }

  private boolean isRefused(String name) {
    try {
      client
          .resource(
              new ConfigMapBuilder()
                  .withNewMetadata()
                  .withNamespace(Delegate.NAMESPACE)
                  .withName(name)
                  .endMetadata()
                  .build())
          .dryRun()
          .create();
      return false;
    } catch (KubernetesClientException failure) {
      if (String.valueOf(failure.getMessage())
          .contains("ValidatingAdmissionPolicy '" + name + "'")) {
        return true;
      }
      throw failure;
    }
  }

  private ClusterObjects objects() {
    return new ClusterObjects(client);
  }
}
