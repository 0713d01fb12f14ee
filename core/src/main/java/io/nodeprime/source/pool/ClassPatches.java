package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.pool.Topology.Workers;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Warns of the patches of a ClusterClass that may change labels or taints. They are Go templates or
 * calls to a server, so only Cluster API can apply them.
 */
final class ClassPatches {
  /** The end of the path of a field in which labels or taints stand, at some depth. */
  private static final Pattern CONTAINER =
      Pattern.compile(
          "/(?:spec|template|(?:join|init)Configuration|nodeRegistration|agentConfig|kubelet"
              + "|kubelet/config|(?:kubeletExtraArgs|kubeletArgs|kubelet/(?:extraArgs|flags))(?:/-|/\\d+)?"
              + "|kubeletExtraArgs/\\d+/value)$");

  /** Template actions that can write fields which the patch does not spell out. */
  private static final Pattern OPEN_ENDED =
      Pattern.compile("\\b(?:range|toYaml|toJson)\\b|name: *+\"?\\{\\{");

  private ClassPatches() {}

  /** Warns of the patches that reach one worker class. */
  static void warnFor(Field clusterClass, Workers sort, String workerClass) {
    warn(
        clusterClass,
        resources ->
            resources.strings(sort.selector, "names").stream()
                .anyMatch(pattern -> matches(pattern, workerClass)));
  }

  /**
   * Warns of the patches that {@link #warnFor} does not see.
   *
   * @param used a Cluster in the files has this ClusterClass, so its pools have seen to the workers
   */
  static void warnOfRest(Field clusterClass, boolean used) {
    warn(clusterClass, resources -> !used || resources.string("controlPlane").equals("true"));
  }

  private static void warn(Field clusterClass, Predicate<Value> selects) {
    for (Field patch : clusterClass.get("spec", "patches").items()) {
      Value node = patch.node();
      boolean suspect =
          node.has("external")
              || node.list("definitions").stream()
                  .filter(definition -> selects.test(definition.at("selector", "matchResources")))
                  .flatMap(definition -> definition.list("jsonPatches").stream())
                  .anyMatch(ClassPatches::isSuspect);
      if (suspect) {
        patch.warn(
            "the patch %s is not applied here, and may give nodes labels or taints; %s, or give the objects that Cluster API made from it"
                .formatted(Wording.quote(node.string("name")), Unread.FIX));
      }
    }
  }

  private static boolean isSuspect(Value operation) {
    String path = operation.string("path");
    String template = operation.string("valueFrom", "template");
    List<String> steps = List.of(path.split("/", -1));
    boolean container = CONTAINER.matcher(path).find();
    // In JSON Patch, "add" replaces a field that is already there. Only a list item is added.
    boolean overwrites = !operation.string("op").equals("add") || !path.matches(".*/(?:-|\\d+)");
    return steps.stream().anyMatch(Hints::inName)
        || (steps.contains("labels") && !steps.contains("metadata"))
        || Unread.hasHint(operation.at("value"))
        || Hints.inText(template)
        || (template.contains("contentFrom") && Unread.isKubeletFile(template))
        || Stream.of(operation.string("valueFrom", "variable").split("\\.", -1))
            .anyMatch(Hints::inName)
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
