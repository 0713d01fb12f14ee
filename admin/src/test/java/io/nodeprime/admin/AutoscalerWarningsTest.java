package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.group;
import static io.nodeprime.admin.Desk.nodePool;
import static io.nodeprime.admin.Desk.pool;
import static io.nodeprime.admin.Desk.spelledOut;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code validate} says of a pool file that tells its autoscaler too little. */
class AutoscalerWarningsTest {
  private static final String STARTUP = "{key: nodeprime.io/uninitialized, effect: NoSchedule}";

  private final Desk desk;

  AutoscalerWarningsTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @Test
  void aNodePoolWithoutTheStartupTaintIsToldTheEntryThatMendsIt() {
    Cli bare = desk.validate(nodePool("batch", "", "requirements: []"));
    String fix = bare.err().substring(bare.err().indexOf("; add ") + "; add ".length());

    assertThat(bare.status()).isEqualTo(2);
    assertThat(bare.err())
        .hasLineCount(1)
        .contains("class.yaml:2:1: warning: spec.template.spec.startupTaints: ", STARTUP);
    assertThat(desk.validate(nodePool("batch", "", fix)).status()).isZero();
  }

  @Test
  void theWarningFailsOnlyStrictAndStaysOffTheBootPath(@TempDir Path root) {
    Path file = desk.write("pool.yaml", nodePool("batch", "", ""));

    Cli render = Cli.run("render", "--dry-run", "--root", root, "-c", file);

    assertThat(Cli.run("validate", "-c", file).status()).isZero();
    assertThat(render.status()).isZero();
    assertThat(render.err()).doesNotContain("Karpenter");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          startupTaints: []                                        | startup: {taint: 'wait=1:NoSchedule'} | add startupTaints: [{key: wait, value: "1", effect: NoSchedule}]
          startupTaints: [{key: wait, effect: NoExecute}]          | startup: {taint: 'wait:NoSchedule'}  | add startupTaints: [{key: wait, effect: NoSchedule}]
          startupTaints: [OURS]                                    | initialTaints: ['cni:NoExecute']     | add startupTaints: [{key: cni, effect: NoExecute}]
          startupTaints: [OURS]                                    | taints: ['gpu=true:NoSchedule']      | list {key: gpu, value: "true", effect: NoSchedule}
          startupTaints: [OURS]                                    | taints: ['rack=${v1.a}:NoSchedule']  | list {key: rack, effect: NoSchedule}
          startupTaints: [OURS]                                    | labels: {team: ml, tier: 1}          | set team: "ml", tier: "1"
          startupTaints: [OURS]                                    | initialLabels: {team: ml}            | set team: "ml"
          taints: [readiness.k8s.io/a:NoSchedule]                  | startup: {taint: 'readiness.k8s.io/a:NoSchedule'} | to startupTaints
          startupTaints: [OURS]                                    | startup: {enabled: false}            | nothing removes it
          startupTaints: [OURS, {key: wait, effect: NoSchedule}]   | startup: {taint: 'wait:NoSchedule'}  | nothing removes it
          startupTaints: [OURS, {key: a, effect: NoSchedule}]      | taints: ['a:NoSchedule']             | move {key: a, effect: NoSchedule} to taints
          startupTaints: [OURS], taints: [a=1:NoSchedule]          | taints: ['a=2:NoSchedule']           | in place of the other value
          startupTaints: [OURS], taints: [a.io/agent-not-ready:NoSchedule] | labels: {}                   | to startupTaints
          startupTaints: [OURS], requirements: [{key: a, operator: In, values: [b]}] | labels: {a: c}     | set a: "c"
          """)
  void whereANodePoolAndItsClassDisagreeOneWarningGivesTheFix(
      String template, String layer, String fix) {
    Cli cli =
        desk.validate(nodePool("p", "", template.replace("OURS", STARTUP)) + pool("p", layer));

    assertThat(cli.err()).hasLineCount(1).contains("warning: spec.template.", fix);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          startupTaints: []                                  | startup: {enabled: false}
          startupTaints: [{key: wait, effect: NoSchedule}]   | startup: {taint: 'wait=1:NoSchedule'}
          startupTaints: []                                  | startup: {taint: 'readiness.k8s.io/nodeprime:NoSchedule'}
          startupTaints: [OURS]                              | initialTaints: ['readiness.k8s.io/cni:NoSchedule']
          startupTaints: [OURS]                              | initialTaints: ['node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule']
          startupTaints: [OURS]                              | taints: ['spot:PreferNoSchedule']
          startupTaints: [OURS]                              | labels: {rack: '${v1.a}', node-role.kubernetes.io/a: '', kubernetes.io/arch: arm64}
          startupTaints: [OURS], taints: [rack:NoSchedule]   | taints: ['rack=${v1.a}:NoSchedule']
          startupTaints: [OURS], requirements: [{key: a, operator: Exists}] | labels: {a: c}
          """)
  void whatKarpenterKnowsOrCannotBeToldGetsNoWarning(String template, String layer) {
    Cli cli =
        desk.validate(nodePool("p", "", template.replace("OURS", STARTUP)) + pool("p", layer));

    assertThat(cli.out()).as(cli.err()).startsWith("class p is valid");
  }

  @Test
  void aClassThatExtendsANodePoolIsNeitherThatPoolNorBoundByItsClassLabel() {
    String base = nodePool("base", "nodeprime.io/class: base", "startupTaints: [" + STARTUP + "]");

    Cli cli = desk.validate(base + pool("p", "extends: [base], taints: ['a:NoSchedule']"));

    assertThat(cli.out()).as(cli.err()).contains("class base is valid", "class p is valid");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          eksctl  | minSize: 0                         | nodeGroups[0].tags: | set TAG/label/team: "ml"  | set TAG/taint/gpu: "a:NoSchedule"
          eksctl  | desiredCapacity: 0, propagateASGTags: true, taints: {gpu: 'a:NoSchedule'} | nodeprime.io/class | set TAG/label/team | set TAG/taint/gpu
          managed | minSize: 0, tags: {TAG/label/team: ml} | managedNodeGroups[0].labels: | set team: "ml" | list {key: gpu, value: a, effect: NoSchedule}
          shoot   | minimum: 0                         | workers[0].taints:  | set team: "ml"            | list {key: gpu, value: a, effect: NoSchedule}
          mcm     | replicas: 0                        | nodeTemplate.metadata.labels: | set team: "ml"  | list {key: gpu, value: a, effect: NoSchedule}
          kops    | minSize: 0, kubelet: {nodeLabels: {team: ml}} | spec.nodeLabels: | set team: "ml"    | list gpu=a:NoSchedule
          capi    | MIN_SIZE: '0', CAPACITY/labels: 'a=b, team=ml' | metadata.annotations: | add team=ml to the annotation CAPACITY/labels | add gpu=a:NoSchedule to the annotation CAPACITY/taints
          """)
  void aGroupThatCanBeEmptyIsToldWhatItsTemplateLacks(
      String system, String fields, String place, String labelFix, String taintFix) {
    Cli cli =
        desk.validate(
            group(system, fields) + pool("p", "labels: {team: ml}, taints: ['gpu=a:NoSchedule']"));

    assertThat(cli.err())
        .contains(place, spelledOut(labelFix), spelledOut(taintFix), "while the pool is empty");
    assertThat(cli.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          eksctl  | minSize: 1, desiredCapacity: 0
          eksctl  | minSize: 0, tags: {TAG/label/team: ml, TAG/label/nodeprime.io/class: p, TAG/taint/gpu: 'a:NoSchedule'}
          managed | minSize: 0, labels: {team: ml}, taints: [{key: gpu, value: a, effect: NoSchedule}]
          shoot   | minimum: 0, labels: {team: ml}, taints: [{key: gpu, value: a, effect: NoSchedule}]
          mcm     | replicas: 2
          kops    | maxSize: 3
          kops    | minSize: 0, nodeLabels: {team: ml, kops.k8s.io/instancegroup: p}, cloudLabels: {TAG/taint/gpu: 'a:NoSchedule'}
          capi    | MIN_SIZE: '${MIN}'
          capi    | MIN_SIZE: '0', CAPACITY/labels: 'team=ml,nodeprime.io/class=p', CAPACITY/taints: 'gpu=a:NoSchedule'
          """)
  void aGroupThatKeepsANodeOrHasAFullTemplateGetsNoWarning(String system, String fields) {
    Cli cli =
        desk.validate(
            group(system, fields) + pool("p", "labels: {team: ml}, taints: ['gpu=a:NoSchedule']"));

    assertThat(cli.out()).as(cli.err()).startsWith("class p is valid");
  }

  @Test
  void everyShippedNodePoolPassesStrictAndDeclaresItsClass() throws IOException {
    List<Path> shipped = new ArrayList<>();
    for (String directory : List.of("cloud-init", "examples")) {
      try (Stream<Path> files = Files.walk(Reading.CHECKOUT.resolve(directory))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          if (Files.readString(file).contains("kind: NodePool")) {
            shipped.add(file);
          }
        }
      }
    }

    assertThat(shipped).hasSizeGreaterThanOrEqualTo(3);
    for (Path file : shipped) {
      Cli cli = Cli.run("validate", "--strict", "-c", file);
      assertThat(cli.status()).as(cli.err()).isZero();
      assertThat(Cli.run("workload", "-c", file).out())
          .as("%s", file)
          .contains("nodeprime.io/class");
    }
  }
}
