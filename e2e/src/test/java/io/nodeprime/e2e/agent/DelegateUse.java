package io.nodeprime.e2e.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.Map;
import java.util.function.Consumer;

/** A node's credential used by hand, as it could be without the agent. */
record DelegateUse(TestMachine caller) {
  static final String REQUEST = "nodeprime.io/request";
  static final String OWNED = "nodeprime.io/owned";

  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  /** Writes a request on the caller's own Node. */
  DelegateUse ask(String request) {
    Patches.strategic(
        caller.kubelet().client(),
        path(caller),
        JSON.asJson(Map.of("metadata", Map.of("annotations", Map.of(REQUEST, request)))));
    return this;
  }

  /** As the delegate, makes this edit to the target's Node and clears its request. */
  HttpResponse<String> act(TestMachine target, Consumer<Node> edit) {
    Node node = target.node();
    node.getMetadata().getAnnotations().remove(REQUEST);
    edit.accept(node);
    String patch =
        "[{\"op\":\"replace\",\"path\":\"/metadata\",\"value\":%s},{\"op\":\"add\",\"path\":\"/spec\",\"value\":%s}]"
            .formatted(JSON.asJson(node.getMetadata()), JSON.asJson(node.getSpec()));
    return send(path(target), "application/json-patch+json", patch);
  }

  HttpResponse<String> act(Consumer<Node> edit) {
    return act(caller, edit);
  }

  HttpResponse<String> send(String path, String type, String body) {
    return Patches.send(
        caller.kubelet().client(),
        path,
        type,
        body,
        Map.of("Impersonate-User", "nodeprime:delegate"));
  }

  /** The API server enforces a policy up to a second later than the roles applied with it. */
  void awaitClassPolicy() {
    ask("+label:x=y");
    String patch =
        "{\"metadata\":{\"labels\":{\"x\":\"y\"},\"annotations\":{\"" + REQUEST + "\":null}}}";
    Wait.patiently()
        .until(
            () -> send(path(caller) + "?dryRun=All", Patches.MERGE, patch).body(),
            body -> body.contains("nodeprime-class-"));
  }

  static Consumer<Node> removeTaint(String key) {
    return node -> node.getSpec().getTaints().removeIf(taint -> taint.getKey().equals(key));
  }

  static String path(TestMachine machine) {
    return "/api/v1/nodes/" + machine.name();
  }
}
