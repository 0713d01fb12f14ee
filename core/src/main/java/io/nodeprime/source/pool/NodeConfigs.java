package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.source.pool.Pool.TaintKind;
import io.nodeprime.source.spec.KubeletConfigReader;
import java.util.ArrayList;
import java.util.List;

/**
 * The NodeConfigs of EKS's nodeadm in some user data.
 *
 * @param holdsMore another part, such as a script, may give labels or taints too
 */
public record NodeConfigs(List<Value> documents, boolean holdsMore) {
  private static final String GROUP = PoolKind.NODE_CONFIG.group;

  /**
   * Finds the NodeConfigs in this user data.
   *
   * @param name how messages name the user data
   * @throws BadInputException if a part that is meant for nodeadm is not YAML
   */
  public static NodeConfigs in(String name, String userData) {
    List<Value> documents = new ArrayList<>();
    boolean holdsMore = false;
    for (UserDataPart part : UserDataPart.of(userData)) {
      if (isForNodeadm(part)) {
        // Blank lines in front keep the line numbers of a part that the file shows as it is.
        String before = userData.substring(0, Math.max(0, userData.indexOf(part.text())));
        documents.addAll(
            YamlReader.parse(name, "\n".repeat((int) before.lines().count()) + part.text()));
      } else {
        holdsMore |= Hints.inText(part.text());
      }
    }
    return new NodeConfigs(documents, holdsMore);
  }

  private static boolean isForNodeadm(UserDataPart part) {
    return part.type().isEmpty()
        ? part.text()
                .lines()
                .anyMatch(line -> line.startsWith("apiVersion:") && line.contains(GROUP))
            && !part.text().stripLeading().startsWith("#!")
        : part.type().equals("application/" + GROUP);
  }

  /**
   * Adds the labels and taints from a pool's user data to those that the pool lists itself. User
   * data is often a template for another tool, so a fault in it is only a warning.
   */
  static void addTo(Pool pool, Field userData) {
    NodeConfigs found;
    try {
      String name = userData.location().file() + " (" + userData.path() + ")";
      found = in(name, userData.node().string());
    } catch (BadInputException notYaml) {
      Unread.warnOfWhole(pool.use(userData));
      return;
    }
    boolean whole = !found.holdsMore();
    for (Value document : found.documents()) {
      Pool config = new Pool(new PoolObject(document, "", GROUP, PoolKind.NODE_CONFIG.kind));
      Field kubelet = config.root().get("spec", "kubelet");
      config.taints(kubelet.get("config", KubeletConfigReader.TAINTS), TaintKind.REGISTERED);
      PoolFlags.readCommandLine(config, kubelet.get("flags"));
      whole &= pool.addIfSound(config);
    }
    if (!found.documents().isEmpty()) {
      pool.use(userData);
      if (!whole) {
        Unread.warnOfWhole(userData);
      }
    }
  }
}
