package io.nodeprime.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.FieldsV1;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.StandInKubelet;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a node's credential can never do with its rights in the brake's namespace, each tried on the
 * real API server.
 */
class BrakeGuardTest {
  private static final ControlPlane PLANE = ControlPlane.shared();
  private static final String NAMESPACE = "nodeprime-brake";
  private static final String CLASS = "brake-guard";
  private static final String TIME = "2030-01-01T00:00:00Z";
  private static final String NAMES = "a place is named";
  private static final String CONTENT = "and nothing else";
  private static final String OWNER = "is owned by its Node alone";
  private static StandInKubelet own;
  private static StandInKubelet other;

  @BeforeAll
  static void publishAndWaitUntilThePolicyIsInForce() {
    TestMachine.publish(PLANE, TestMachine.classYaml(CLASS, "{}"));
    own = new StandInKubelet(PLANE, "brake-guard-own");
    other = new StandInKubelet(PLANE, "brake-guard-other");
    Wait.patiently()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              own.client().resource(forTaint(own, 999)).dryRun().create();
              assertRefused(
                  () -> own.client().resource(forTaint(other, 0)).dryRun().create(),
                  "in its own name");
            });
  }

  @AfterAll
  static void closeClients() {
    own.close();
    other.close();
  }

  static Stream<Arguments> badPlaces() {
    return Stream.of(
        bad("another's", "in its own name", place -> place.getData().put("node", other.name())),
        bad("nobody's", "in its own name", place -> place.setData(null)),
        bad("any name", NAMES, place -> place.getMetadata().setName("x")),
        bad(
            "a number too high",
            NAMES,
            place -> place.getMetadata().setName(CLASS + ".taint-1000")),
        bad("a padded number", NAMES, place -> place.getMetadata().setName(CLASS + ".taint-01")),
        bad("a longer name", NAMES, place -> place.getMetadata().setName(CLASS + ".x.taint-1")),
        bad("no label", NAMES, place -> place.getMetadata().setLabels(null)),
        bad(
            "another label",
            NAMES,
            place ->
                place.getMetadata().getLabels().put("app.kubernetes.io/managed-by", "nodeprime")),
        bad(
            "another class's label",
            NAMES,
            place -> place.getMetadata().getLabels().put("nodeprime.io/class", "x")),
        bad(
            "an invented class",
            "is not published",
            place -> {
              place.getMetadata().setName("invented.taint-0");
              place.getMetadata().getLabels().put("nodeprime.io/class", "invented");
            }),
        bad("more data", CONTENT, place -> place.getData().put("more", "")),
        bad("a long holder", CONTENT, place -> place.getData().put("holder", "x".repeat(129))),
        bad("binary data", CONTENT, place -> place.setBinaryData(Map.of("a", "YQ=="))),
        bad("immutable", CONTENT, place -> place.setImmutable(true)),
        bad(
            "an annotation",
            CONTENT,
            place -> place.getMetadata().setAnnotations(Map.of("a", "b"))),
        bad(
            "a finalizer",
            CONTENT,
            place -> place.getMetadata().setFinalizers(List.of("example.com/stay"))),
        bad(
            "bulk in managedFields",
            CONTENT,
            place -> {
              FieldsV1 fields = new FieldsV1();
              fields.setAdditionalProperty("f:data", Map.of("f:" + "x".repeat(5000), Map.of()));
              place
                  .getMetadata()
                  .setManagedFields(
                      List.of(
                          new ManagedFieldsEntry(
                              "v1", "FieldsV1", fields, "m", "Update", null, null)));
            }),
        bad("no owner", OWNER, place -> place.getMetadata().setOwnerReferences(null)),
        bad(
            "another owner",
            OWNER,
            place -> place.getMetadata().getOwnerReferences().get(0).setName(other.name())),
        bad(
            "a blocked deletion",
            OWNER,
            place -> place.getMetadata().getOwnerReferences().get(0).setBlockOwnerDeletion(true)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badPlaces")
  void itCreatesNothingButAPlainPlaceOfItsOwn(
      String what, String refusal, Consumer<ConfigMap> edit) {
    ConfigMap place = forTaint(own, 0);
    edit.accept(place);

    assertRefused(() -> own.client().resource(place).create(), refusal);
  }

  @Test
  void aPlaceForTheTaintIsMadeOnceNeverChangedAndDeletedOnlyByItsNode() {
    ConfigMap place = own.client().resource(forTaint(own, 1)).create();
    KubernetesClient rival = other.client();

    assertThatThrownBy(() -> rival.resource(forTaint(other, 1)).create())
        .hasMessageContaining("already exists");
    assertRefused(() -> rival.resource(forTaint(other, 1)).update(), "never changed");
    assertRefused(() -> rival.resource(place).delete(), "in its own name");
    assertRefused(() -> rival.configMaps().inNamespace(NAMESPACE).delete(), "deletecollection");
    assertThat(own.client().resource(place).delete()).isNotEmpty();
  }

  @Test
  void aPlaceForOnHeldOnlyGoesForwardAndOnlyAnAdministratorDeletesIt() {
    ConfigMap place = own.client().resource(forOnHeld(own, TIME)).create();
    KubernetesClient rival = other.client();

    assertRefused(() -> own.client().resource(place).delete(), "never deleted");
    assertRefused(
        () -> own.client().resource(forOnHeld(own, "2029-12-31T23:59:59Z")).update(),
        "only goes forward");
    assertRefused(
        () -> rival.resource(forOnHeld(other, "2030-01-01T01:00:00+09:00")).update(),
        "only goes forward");
    assertRefused(
        () -> rival.resource(forOnHeld(own, "2031-01-01T00:00:00Z")).update(), "in its own name");
    ConfigMap owned = forOnHeld(own, TIME);
    owned.getMetadata().setOwnerReferences(forTaint(own, 0).getMetadata().getOwnerReferences());
    assertRefused(() -> own.client().resource(owned).update(), OWNER);
    assertRefused(() -> rival.resource(place).patch(), "cannot patch");
    assertThat(rival.resource(forOnHeld(other, "2030-01-01T01:00:00Z")).update().getData())
        .containsEntry("node", other.name());
    assertThat(PLANE.admin().resource(place).delete()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"nodeprime", "default"})
  void itsRightsEndAtThatNamespace(String namespace) {
    ConfigMap place = forTaint(own, 0);
    place.getMetadata().setNamespace(namespace);

    assertRefused(() -> own.client().resource(place).create(), "cannot create");
  }

  private static Arguments bad(String what, String refusal, Consumer<ConfigMap> edit) {
    return arguments(what, refusal, edit);
  }

  private static ConfigMap forTaint(StandInKubelet node, int number) {
    return place(node, "taint-" + number)
        .editMetadata()
        .addNewOwnerReference()
        .withApiVersion("v1")
        .withKind("Node")
        .withName(node.name())
        .withUid("u")
        .endOwnerReference()
        .endMetadata()
        .build();
  }

  private static ConfigMap forOnHeld(StandInKubelet node, String time) {
    return place(node, "held-0").addToData("time", time).build();
  }

  private static ConfigMapBuilder place(StandInKubelet node, String name) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withNamespace(NAMESPACE)
        .withName(CLASS + "." + name)
        .addToLabels("nodeprime.io/class", CLASS)
        .endMetadata()
        .addToData("node", node.name())
        .addToData("holder", "u");
  }

  private static void assertRefused(ThrowingCallable call, String why) {
    assertThatThrownBy(call)
        .hasMessageContaining(why)
        .isInstanceOfSatisfying(
            KubernetesClientException.class,
            refusal -> assertThat(refusal.getCode()).isEqualTo(403));
  }
}
