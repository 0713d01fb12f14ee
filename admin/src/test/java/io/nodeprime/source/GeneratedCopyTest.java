package io.nodeprime.source;

import static io.nodeprime.source.Reading.document;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.nodeprime.cli.Cli;
import io.nodeprime.model.MachineClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code userdata} wrote earlier, given to {@code -c} beside some or all of its sources. */
class GeneratedCopyTest {
  private static final String POOL =
      """
      apiVersion: karpenter.sh/v1
      kind: NodePool
      metadata: {name: gpu}
      spec:
        template:
          metadata: {labels: {team: ml, old: a}}
          spec:
            nodeClassRef: {name: gpu}
            taints: [{key: old, effect: NoSchedule}]
      """;
  private static final String EDITED_POOL =
      POOL.replace(", old: a", "").replace("key: old", "key: new");
  private static final String GATES = "startup: {gates: [{daemonSet: kube-system/old}]}";
  private static final String SHARED = document("", "sync: Once\n" + GATES);
  private static final String EDITED_SHARED = document("", GATES.replace("old", "new"));

  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({
    "--mime, EC2NodeClass",
    "--max-bytes=0, EC2NodeClass",
    "--ignition, Secret",
    "--mime, Secret",
    "--cluster-api, KubeadmConfigTemplate",
    "-ojson, file"
  })
  void besideItsEditedSourcesItCountsForNothing(String form, String kind) throws IOException {
    String carrier = carrier(kind, userdata(form, SHARED, POOL));

    Reading both = Reading.of(EDITED_SHARED, EDITED_POOL, carrier);

    assertThat(both.meaning()).isEqualTo(Reading.of(EDITED_SHARED, EDITED_POOL).meaning());
    assertThat(both.warnings()).isEmpty();
    assertThat(userdata(form, carrier, EDITED_SHARED, EDITED_POOL))
        .isEqualTo(userdata(form, EDITED_SHARED, EDITED_POOL));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "gpu"})
  void itStandsInForAFileThatIsLeftOutButNotForThePool(String layerName) throws IOException {
    String gates = document(layerName, GATES);
    String carrier = carrier("EC2NodeClass", userdata("--mime", gates, POOL));

    Reading both = Reading.of(EDITED_POOL, carrier);

    assertThat(both.meaning()).isEqualTo(Reading.of(gates, EDITED_POOL).meaning());
    assertThat(both.warnings())
        .singleElement(STRING)
        .contains("its file is not given: the gate daemonSet kube-system/old;");

    String rewritten = carrier("EC2NodeClass", userdata("--mime", EDITED_POOL, carrier));
    String edited = gates.replace("old", "new");
    assertThat(Reading.of(edited, POOL, rewritten).meaning())
        .isEqualTo(Reading.of(edited, POOL).meaning());
  }

  @Test
  void itStandsInForThePoolBesideAnEditedLayer() throws IOException {
    String carrier = carrier("Secret", userdata("--mime", SHARED, POOL));

    MachineClass found = Reading.of(EDITED_SHARED, carrier).only();

    assertThat(found.labels()).containsOnlyKeys("team", "old");
    assertThat(gates(found))
        .containsExactly("taintGone karpenter.sh/unregistered", "daemonSet kube-system/new");
  }

  @Test
  void aBaseIsTakenFromItsSourceAndOnlyWhileSomethingExtendsIt() throws IOException {
    String base = document("base", "abstract: true\n" + GATES);
    String carrier = userdata("--mime", base, document("gpu", "extends: [base]"));

    assertThat(gates(Reading.of(carrier).only())).containsExactly("daemonSet kube-system/old");
    assertThat(gates(Reading.of(base.replace("old", "new"), carrier).only()))
        .containsExactly("daemonSet kube-system/new");
    assertThat(gates(Reading.of(document("gpu", "{}"), carrier).only())).isEmpty();
  }

  @Test
  void oneOfTwoLayersWithNoNameIsRefusedForThatClassOnly() throws IOException {
    String other = document("", "labels: {a: b}");
    String carrier = carrier("EC2NodeClass", userdata("--mime", SHARED, other, POOL));

    assertThat(Reading.of(other, POOL, carrier).errors())
        .singleElement(STRING)
        .contains("left out its file: spec.sync, the gate daemonSet kube-system/old;");
    assertThat(run("validate", "--class=web", other, POOL, carrier, document("web", "{}")).status())
        .isZero();
  }

  @Test
  void leavingOutAFileThatOverrodeAGivenOneIsRefused() throws IOException {
    String gate = "startup: {gates: [{resource: nvidia.com/gpu, stableFor: 1s}]}";
    String own = document("gpu", gate.replace("1", "8") + "\nlabels: {team: other}");
    String carrier = carrier("EC2NodeClass", userdata("--mime", document("", gate), POOL, own));

    assertThat(Reading.of(document("", gate), POOL, carrier).errors())
        .singleElement(STRING)
        .contains("left out its file: the label team, the gate resource nvidia.com/gpu;");
  }

  @Test
  void theLabelsAndTaintsOfANativeClassAreNotTakenForThePools() throws IOException {
    String own = document("gpu", "taints: ['own:NoSchedule']");
    String carrier = carrier("EC2NodeClass", userdata("--mime", own));

    assertThat(Reading.of(POOL, carrier).meaning()).isEqualTo(Reading.of(own, POOL).meaning());
  }

  @ParameterizedTest
  @ValueSource(strings = {"sync: UntilReady", "# A native layer had set sync."})
  void whatRelease020WroteForAPoolGivesWayToo(String sync) {
    String pool =
        """
        apiVersion: machine.sapcloud.io/v1alpha1
        kind: MachineDeployment
        metadata: {name: gpu}
        spec: {template: {spec: {nodeTemplate: {metadata: {labels: {team: ml}}}}}}
        """;
    String copy =
        document(
            "gpu",
            """
            labels: {team: ml, old: a}
            initialAnnotations: {node.machine.sapcloud.io/last-applied-anno-labels-taints: "{}"}
            """
                + sync);
    String gates = document("gpu", GATES);
    String carrier = carrier("Secret", cloudConfig(copy + "---\n" + gates));
    String edited = gates.replace("old", "new");

    assertThat(Reading.of(pool, edited, carrier).meaning())
        .isEqualTo(Reading.of(pool, edited).meaning());
    assertThat(Reading.of(pool, carrier).meaning()).isEqualTo(Reading.of(gates, pool).meaning());
  }

  @Test
  void eachGroupOfEksctlHasItsOwnCopy() throws IOException {
    String head = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nnodeGroups:\n";
    String a = "- name: a\n  labels: {old: a}\n";
    String b = "- name: b\n  labels: {old: b}\n";
    String field = "  overrideBootstrapCommand: |\n";
    String ofA = field + userdata("--mime", head + a, document("a", GATES)).indent(4);
    String ofB = field + userdata("--mime", head + b).indent(4);
    String edited = head + a.replace("old", "new") + ofA + b.replace("old", "new") + ofB;

    List<MachineClass> found = Reading.of(edited).meaning();

    assertThat(found).map(each -> each.labels().toString()).containsExactly("{new=a}", "{new=b}");
    assertThat(found).map(each -> gates(each).size()).containsExactly(1, 0);
    // Without the comment, as from release 0.2.0, it may be a native class that was left out.
    assertThat(Reading.of(edited.replace("# From the ClusterConfig b", "")).errors())
        .singleElement(STRING)
        .contains("dropped this from class b or left out its file: the label old;");
  }

  @Test
  void aTemplateWithLabelsOfItsOwnReadsItsEntriesBack() throws IOException {
    String own = document("gpu", "taints: ['own:NoSchedule']\nannotations: {a: '{{ b }}'}");
    String entries = userdata("--cluster-api", own);
    String template =
        carrier("KubeadmConfigTemplate", entries).replace("gpu-v1", "gpu")
            + "      joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {node-labels: a=b}}}";

    Reading read = Reading.of(template);

    assertThat(entries).doesNotContain("{{").contains("encoding: base64");
    assertThat(read.only().taints()).map(String::valueOf).containsExactly("own=:NoSchedule");
    assertThat(read.only().annotations()).containsEntry("a", "{{ b }}");
    assertThat(read.only().labels()).containsOnlyKeys("a");
    assertThat(read.warnings()).isEmpty();
  }

  private static List<String> gates(MachineClass found) {
    return found.startup().gates().stream().map(gate -> gate.check().title()).toList();
  }

  private static String cloudConfig(String classText) {
    return "#cloud-config\nwrite_files:\n- path: /etc/nodeprime/class.yaml\n  content: |\n"
        + classText.indent(4)
        + "- {path: /etc/nodeprime/settings.d/90-userdata.env, content: NODEPRIME_CLASS=gpu}\n";
  }

  private static String carrier(String kind, String userData) {
    String head = "apiVersion: %s\nkind: " + kind + "\nmetadata: {name: %s}\n";
    return switch (kind) {
      case "EC2NodeClass" ->
          head.formatted("karpenter.k8s.aws/v1", "gpu")
              + "spec:\n  userData: |\n"
              + userData.indent(4);
      case "Secret" ->
          head.formatted("v1", "gpu")
              + "data:\n  userData: "
              + Base64.getEncoder().encodeToString(userData.getBytes(UTF_8));
      case "KubeadmConfigTemplate" ->
          head.formatted("bootstrap.cluster.x-k8s.io/v1beta1", "gpu-v1")
              + "spec:\n  template:\n    spec:\n      files:\n"
              + userData.indent(8);
      default -> userData;
    };
  }

  private String userdata(String form, String... sources) throws IOException {
    Cli run = run("userdata", form, sources);
    assertThat(run.status()).as(run.err()).isZero();
    return run.out();
  }

  private Cli run(String command, String option, String... sources) throws IOException {
    List<Object> args = new ArrayList<>(List.of(command, option));
    for (String source : sources) {
      args.addAll(List.of("-c", Files.writeString(dir.resolve(args.size() + ".yaml"), source)));
    }
    return Cli.run(args.toArray());
  }
}
