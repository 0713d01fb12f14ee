package io.nodeprime.e2e.harness;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.nodeprime.agent.sidecar.pacing.Action;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** The machines of one class, the class's file, and every version of their Nodes. */
public final class Fleet implements AutoCloseable, Watcher<Node> {
  public static final String REVISION = "nodeprime.io/revision";

  /** In place of a flag: publish is to wait after its canary, which most tests spare themselves. */
  public static final Object USUAL_PAUSE = new Object();

  private final ControlPlane plane;
  private final String className;
  private final Scratch scratch = new Scratch();
  private final List<TestMachine> machines = new CopyOnWriteArrayList<>();
  private final List<Node> versions = new CopyOnWriteArrayList<>();
  private final AtomicInteger files = new AtomicInteger();
  private final Watch watch;
  private volatile WatcherException lost;

  public Fleet(ControlPlane plane, String className) {
    this.plane = plane;
    this.className = className;
    watch = plane.admin().nodes().withLabel("nodeprime.io/class", className).watch(this);
  }

  /** A machine with this spec in its files, registered and Ready, whose agent has not started. */
  public TestMachine register(String spec) {
    TestMachine machine = new TestMachine(plane, className + "-" + machines.size());
    machines.add(machine);
    machine.root().write(TestMachine.CLASS_FILE, TestMachine.classYaml(className, spec));
    return machine.register().reportReady();
  }

  /** Adds so many machines, and waits until each is released. */
  public List<TestMachine> boot(int count, String spec) {
    List<TestMachine> added = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      added.add(register(spec));
      added.get(i).startAgent();
    }
    added.forEach(TestMachine::awaitReleased);
    return added;
  }

  /** Publishes a class, and boots machines from the same file. */
  public List<TestMachine> start(int count, String spec) {
    publish(spec, "--yes").ok();
    return boot(count, spec);
  }

  public List<TestMachine> machines() {
    return machines;
  }

  /** A new file with this class. */
  public Path file(String spec) {
    return scratch.write(files.incrementAndGet() + ".yaml", TestMachine.classYaml(className, spec));
  }

  /** The arguments of a command that reaches this cluster as its administrator. */
  public Object[] command(String name, List<?> arguments, Object... flags) {
    List<Object> all = new ArrayList<>(List.of(name, "--kubeconfig", plane.adminKubeconfig()));
    all.addAll(arguments);
    all.addAll(List.of(flags));
    if (name.equals("publish") && !all.remove(USUAL_PAUSE) && !all.contains("--pause")) {
      all.addAll(List.of("--pause", "0s"));
    }
    return all.toArray();
  }

  public Outcome publish(String spec, Object... flags) {
    return Nodeprime.call(command("publish", List.of("-c", file(spec)), flags));
  }

  public Outcome undo(Object... flags) {
    return Nodeprime.call(command("publish", List.of("--undo", "--class", className), flags));
  }

  /** The data of the class's ConfigMap. */
  public Map<String, String> published() {
    return plane
        .admin()
        .configMaps()
        .inNamespace("nodeprime")
        .withName(className)
        .require()
        .getData();
  }

  public List<Node> nodes() {
    return plane.admin().nodes().withLabel("nodeprime.io/class", className).list().getItems();
  }

  /** The names of the Nodes that have this taint now. */
  public List<String> having(String taint) {
    return nodes().stream()
        .filter(node -> TestMachine.taints(node).contains(taint))
        .map(node -> node.getMetadata().getName())
        .toList();
  }

  /** The revisions that the Nodes show now. */
  public Set<String> revisions() {
    return nodes().stream().map(Fleet::revision).collect(Collectors.toSet());
  }

  public static String revision(Node node) {
    return node.getMetadata().getAnnotations().getOrDefault(REVISION, "");
  }

  /** Every version that a Node has had, up to at least its present one. */
  public List<Node> versions() {
    for (Node node : nodes()) {
      String version = node.getMetadata().getResourceVersion();
      Wait.until(
          () ->
              versions.stream()
                  .anyMatch(seen -> seen.getMetadata().getResourceVersion().equals(version)),
          () -> "the watch lost " + node.getMetadata().getName() + ": " + lost);
    }
    return List.copyOf(versions);
  }

  @Override
  public void eventReceived(Action action, Node node) {
    versions.add(node);
  }

  @Override
  public void onClose(WatcherException cause) {
    lost = cause;
  }

  @Override
  public void close() {
    watch.close();
    machines.forEach(TestMachine::close);
    scratch.close();
  }
}
