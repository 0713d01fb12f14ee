package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.model.NodeTemplate.MinReady;
import io.nodeprime.problem.Problems;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.pool.Topology.Workers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The workers in a Cluster API Cluster's {@code spec.topology}. Each names a <em>worker class</em>
 * in the ClusterClass, which in turn names a bootstrap template. On the same key the Cluster wins
 * over the worker class, and that over the template.
 */
final class Topology {
  /** The two sorts of workers, and how each is spelt. */
  enum Workers {
    DEPLOYMENTS(
        "machineDeployments", "MachineDeployment", "deployment-name", "machineDeploymentClass"),
    POOLS("machinePools", "MachinePool", "pool-name", "machinePoolClass");

    final String field;
    final String kind;

    /** The label by which a generated object names its entry in the topology. */
    final String label;

    /** The field by which a patch selects worker classes. */
    final String selector;

    Workers(String field, String kind, String label, String selector) {
      this.field = field;
      this.kind = kind;
      this.label = "topology.cluster.x-k8s.io/" + label;
      this.selector = selector;
    }
  }

  static final String CLASS_KIND = "ClusterClass";

  /** The end of the path of a field in which labels or taints stand, at some depth. */
  private static final Pattern CONTAINER =
      Pattern.compile(
          "/(?:spec|template|(?:join|init)Configuration|nodeRegistration|agentConfig|kubelet"
              + "|kubelet/config|(?:kubeletExtraArgs|kubeletArgs|kubelet/(?:extraArgs|flags))(?:/-|/\\d+)?"
              + "|kubeletExtraArgs/\\d+/value)$");

  /** Template actions that can write fields which the patch does not spell out. */
  private static final Pattern OPEN_ENDED =
      Pattern.compile("\\b(?:range|toYaml|toJson)\\b|name: *+\"?\\{\\{");

  private final PoolObject cluster;
  private final Pools pools;
  private final PoolObject.Id classId;
  private final Optional<PoolObject> clusterClass;

  private Topology(PoolObject cluster, Pools pools) {
    this.cluster = cluster;
    this.pools = pools;
    // v1beta2 has classRef where v1beta1 has class and classNamespace.
    Value topology = cluster.node().at("spec", "topology");
    String name = topology.textAt("classRef", "name").orElse(topology.string("class"));
    Optional<String> namespace =
        topology
            .textAt("classRef", "namespace")
            .or(() -> topology.textAt("classNamespace"))
            .or(cluster::namespace);
    classId = new PoolObject.Id(ClusterApi.GROUP, CLASS_KIND, name);
    clusterClass = pools.find(classId, namespace).stream().findFirst();
  }

  static List<Pool> workers(PoolObject cluster, Pools pools, Problems problems) {
    Topology topology = new Topology(cluster, pools);
    List<Pool> found = new ArrayList<>();
    Field lists = cluster.open(problems).get("spec", "topology", "workers");
    for (Workers sort : Workers.values()) {
      for (Field item : Pools.items(lists.get(sort.field))) {
        found.add(topology.pool(sort, item));
      }
    }
    if (!found.isEmpty()) {
      topology.clusterClass.ifPresent(topology::attach);
    }
    return found;
  }

  /** A worker class that the Cluster does not use has no nodes, and its template is no class. */
  private void attach(PoolObject given) {
    pools.attach(given);
    for (Workers sort : Workers.values()) {
      for (Field workerClass : workerClasses(given, sort, new Problems())) {
        pools.cover(workerClass.node());
        Value reference = reference(workerClass, "bootstrap").node();
        PoolObject.Id id =
            new PoolObject.Id(
                BootstrapConfigs.GROUP, reference.string("kind"), reference.string("name"));
        pools.find(id, given).forEach(pools::attach);
      }
    }
  }

  private Pool pool(Workers sort, Field item) {
    Pool pool = new Pool(cluster, item);
    Field entry = pool.root();
    entry.get("name").required("name these workers");
    Map<String, String> annotations = new HashMap<>();
    Optional<Field> workerClass = workerClass(pool, sort);
    workerClass.ifPresent(
        found -> annotations.putAll(body(found).node().stringMap("metadata", "annotations")));
    ClusterApi.metadata(pool, entry.get("metadata"));
    ClusterApi.taints(pool, entry.get("taints"));
    pool.misplaced(entry, "labels", "metadata.labels");
    annotations.putAll(entry.node().stringMap("metadata", "annotations"));
    TemplateDraft draft = ClusterApi.scaling(pool, annotations, entry.node().at("replicas"));
    if (sort == Workers.DEPLOYMENTS) {
      Value own = entry.node();
      Value inherited = workerClass.map(Field::node).orElse(Value.Mapping.EMPTY);
      draft.minReady =
          ClusterApi.minReady(
              MinReady.IN_ENTRY,
              (own.has(MinReady.IN_ENTRY) ? own : inherited).at(MinReady.IN_ENTRY),
              ClusterApi.strategy(own).or(() -> ClusterApi.strategy(inherited)));
    }
    if (isGenerated(sort, entry.node().string("name"))) {
      pools.attach(pool);
    }
    return pool;
  }

  /** Reads the pool's worker class, or warns that it cannot. */
  private Optional<Field> workerClass(Pool pool, Workers sort) {
    Field name = pool.use(pool.root().get("class"));
    if (clusterClass.isEmpty()) {
      name.warn(pools.missing(classId));
      return Optional.empty();
    }
    PoolObject given = clusterClass.get();
    for (Field candidate : workerClasses(given, sort, new Problems())) {
      if (candidate.node().string("class").equals(name.node().string())) {
        Field found = pool.include(given, candidate);
        pool.use(found.get("class"));
        BootstrapConfigs.follow(pool, reference(found, "bootstrap"), given, pools);
        ClusterApi.infrastructure(pool, reference(found, "infrastructure"), given, pools);
        ClusterApi.metadata(pool, body(found).get("metadata"));
        ClusterApi.taints(pool, found.get("taints"));
        warnOfPatches(given.open(pool.problems()), sort, name.node().string());
        return Optional.of(found);
      }
    }
    name.warn(
        "%s has no class %s under %s, so its labels and taints are not read; check the name"
            .formatted(given, Wording.quote(name.node().string()), sort.field));
    return Optional.empty();
  }

  /**
   * Whether the files have the object that Cluster API made from an entry. That object has the
   * patches applied, so it is read instead.
   */
  private boolean isGenerated(Workers sort, String name) {
    return pools.all(ClusterApi.GROUP, sort.kind).stream()
        .anyMatch(
            made ->
                made.sharesNamespace(cluster)
                    && made.node().string("metadata", "labels", sort.label).equals(name)
                    && made.node().textAt("spec", "clusterName").equals(cluster.name()));
  }

  private static List<Field> workerClasses(PoolObject given, Workers sort, Problems problems) {
    return given.open(problems).get("spec", "workers", sort.field).items();
  }

  /** v1beta1 keeps a worker class's metadata and references under {@code template}. */
  private static Field body(Field workerClass) {
    return workerClass.node().has("template") ? workerClass.get("template") : workerClass;
  }

  private static Field reference(Field workerClass, String role) {
    Field holder = body(workerClass).get(role);
    return holder.get(holder.node().has("ref") ? "ref" : "templateRef");
  }

  /**
   * Warns of the patches of a ClusterClass that may change the labels or taints of one worker
   * class. They are Go templates or calls to a server, so only Cluster API can apply them.
   */
  private static void warnOfPatches(Field clusterClass, Workers sort, String workerClass) {
    warnOfSelectedPatches(
        clusterClass,
        resources ->
            resources.strings(sort.selector, "names").stream()
                .anyMatch(pattern -> matches(pattern, workerClass)));
  }

  /**
   * Warns of the patches that {@link #warnOfPatches} does not see.
   *
   * @param used a Cluster in the files has this ClusterClass, so its pools have already warned of
   *     the workers' patches
   */
  static void warnOfOtherPatches(Field clusterClass, boolean used) {
    warnOfSelectedPatches(
        clusterClass, resources -> !used || resources.string("controlPlane").equals("true"));
  }

  private static void warnOfSelectedPatches(Field clusterClass, Predicate<Value> selects) {
    for (Field patch : clusterClass.get("spec", "patches").items()) {
      Value node = patch.node();
      boolean suspect =
          node.has("external")
              || node.list("definitions").stream()
                  .filter(definition -> selects.test(definition.at("selector", "matchResources")))
                  .flatMap(definition -> definition.list("jsonPatches").stream())
                  .anyMatch(Topology::maySetLabelsOrTaints);
      if (suspect) {
        patch.warn(
            "the patch %s is not applied here, and may give nodes labels or taints; %s, or give the objects that Cluster API made from it"
                .formatted(Wording.quote(node.string("name")), UnreadFields.FIX));
      }
    }
  }

  private static boolean maySetLabelsOrTaints(Value operation) {
    String path = operation.string("path");
    String template = operation.string("valueFrom", "template");
    List<String> steps = List.of(path.split("/", -1));
    boolean container = CONTAINER.matcher(path).find();
    // In JSON Patch, "add" replaces a field that is already there. Only a list item is added.
    boolean overwrites = !operation.string("op").equals("add") || !path.matches(".*/(?:-|\\d+)");
    return steps.stream().anyMatch(UnreadFields::isSuspectName)
        || (steps.contains("labels") && !steps.contains("metadata"))
        || UnreadFields.hasSuspectValue(operation.at("value"))
        || UnreadFields.isSuspectText(template)
        || (template.contains("contentFrom") && UnreadFields.isKubeletFile(template))
        || Stream.of(operation.string("valueFrom", "variable").split("\\.", -1))
            .anyMatch(UnreadFields::isSuspectName)
        || (container
            && (overwrites
                || operation.has("valueFrom", "variable")
                || template.contains("taints")
                || template.contains("labels")
                || template.stripLeading().startsWith("{{")
                || OPEN_ENDED.matcher(template).find()));
  }

  /** A selector's name may start or end with a star. */
  private static boolean matches(String pattern, String name) {
    return pattern.equals(name)
        || (pattern.startsWith("*") && name.endsWith(pattern.substring(1)))
        || (pattern.endsWith("*") && name.startsWith(pattern.substring(0, pattern.length() - 1)));
  }
}
