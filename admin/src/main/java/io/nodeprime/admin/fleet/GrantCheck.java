package io.nodeprime.admin.fleet;

import io.nodeprime.admin.cluster.ClusterObjects;
import io.nodeprime.admin.manifests.Grants;
import io.nodeprime.admin.manifests.Manifests;
import io.nodeprime.document.Value;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.Gate;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.Rollout;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rights of nodes that no policy limits, and those that a published class needs and
 * lacks.
 */
final class GrantCheck {
  private static final String RBAC = "rbac.authorization.k8s.io/v1";
  private static final String FLOW_CONTROL = "flowcontrol.apiserver.k8s.io/v1";
  private static final String ADMISSION = "admissionregistration.k8s.io/v1";

  private static final Grant READ = new Grant(Delegate.NAMESPACE, "nodeprime-read-classes");
  private static final Grant BRAKE = new Grant(Delegate.BRAKE, Delegate.BRAKE);

  /**
   * A role, and the binding of the same name.
   *
   * @param namespace "" for a cluster role
   */
  private record Grant(String namespace, String name) {
    boolean isOfAClass() {
      return name.startsWith(Manifests.CLASS_PREFIX);
    }

    @Override
    public String toString() {
      return namespace.isEmpty() ? name : name + " in the namespace " + namespace;
    }
  }

  private final ClusterObjects cluster;
  private final Set<Grant> roles;
  private final Set<Grant> roleBindings;

  /**
   * Each fault with its fix. An unlimited right concerns every class, and a missing one only these.
   */
  static List<String> faults(ClusterObjects cluster, Collection<Rollout> classes) {
    return new GrantCheck(cluster).faults(classes);
  }

  /** The roles are read before the policies, so that an install under way raises no alarm. */
  private GrantCheck(ClusterObjects cluster) {
    this.cluster = cluster;
    roleBindings = ours("RoleBinding");
    roles = ours("Role");
  }

  private Set<Grant> ours(String kind) {
    Set<Grant> found = new LinkedHashSet<>();
    for (String namespace : List.of("", Delegate.NAMESPACE, Delegate.BRAKE)) {
      names(RBAC, (namespace.isEmpty() ? "Cluster" : "") + kind, namespace)
          .forEach(name -> found.add(new Grant(namespace, name)));
    }
    found.removeIf(
        each ->
            !each.isOfAClass()
                && !Grants.SHARED.contains(each.name)
                && !each.equals(READ)
                && !each.equals(BRAKE));
    return found;
  }

  /** What the agents of these classes need. */
  private Set<Grant> needed(Collection<Rollout> classes) {
    // Agents with a credential of their own have no delegate. Its FlowSchema outlives its policies.
    boolean delegated =
        cluster
                .get(
                    Value.object("apiVersion", FLOW_CONTROL)
                        .and("kind", "FlowSchema")
                        .and("metadata", Map.of("name", "nodeprime")))
                .isPresent()
            || roles.stream().anyMatch(each -> each.namespace.isEmpty());
    Set<Grant> needed = new LinkedHashSet<>();
    for (Rollout each : classes) {
      String own = Manifests.CLASS_PREFIX + each.className();
      needed.add(READ);
      if (delegated) {
        Grants.SHARED.forEach(name -> needed.add(new Grant("", name)));
        needed.add(new Grant("", own));
      }
      if (delegated
          || each.current().read().gates().orElse(List.of()).stream()
              .anyMatch(gate -> gate.afterRelease() == Gate.AfterRelease.TAINT)) {
        needed.addAll(List.of(BRAKE, new Grant(Delegate.BRAKE, own)));
      }
    }
    return needed;
  }

  private List<String> faults(Collection<Rollout> classes) {
    Set<Grant> grants = needed(classes);
    roles.stream().filter(roleBindings::contains).forEach(grants::add);
    List<String> policies = names(ADMISSION, "ValidatingAdmissionPolicy", "");
    Map<String, Value> bindings = new HashMap<>();
    cluster
        .list(ADMISSION, "ValidatingAdmissionPolicyBinding", "")
        .forEach(binding -> bindings.put(binding.string("metadata", "name"), binding.at("spec")));

    List<String> faults = new ArrayList<>();
    for (Grant grant : grants) {
      String policy = Grants.policyOf(grant.name);
      boolean allowsWrites = grant.namespace.isEmpty() || grant.equals(BRAKE);
      Optional<String> gap =
          allowsWrites
              ? gap(policy, policies.contains(policy), bindings.get(policy))
              : Optional.empty();
      String fix = grant.isOfAClass() ? "publish that class again" : "publish any class again";
      if (!roles.contains(grant) || !roleBindings.contains(grant)) {
        faults.add(
            "agents lack the role %s, since %s; %s"
                .formatted(grant, gap.orElse("it or its binding is missing"), fix));
      } else if (gap.isPresent()) {
        faults.add(
            0,
            "SECURITY: nothing limits the role %s, since %s; %s, at once"
                .formatted(grant, gap.get(), fix));
      }
    }
    return faults.stream().map(fault -> Wording.printable(fault, 1000)).toList();
  }

  /** Why a policy is not in force, if it is not. */
  private static Optional<String> gap(String policy, boolean exists, @Nullable Value binding) {
    if (!exists || binding == null) {
      return Optional.of(
          (exists ? "the binding of the policy " : "the policy ") + policy + " is missing");
    }
    boolean denies =
        binding.string("policyName").equals(policy)
            && binding.strings("validationActions").contains("Deny")
            && !binding.has("matchResources");
    return denies
        ? Optional.empty()
        : Optional.of(
            "the binding of the policy %1$s no longer denies all that it should; run: kubectl delete validatingadmissionpolicybinding %1$s"
                .formatted(policy));
  }

  private List<String> names(String apiVersion, String kind, String namespace) {
    return cluster.list(apiVersion, kind, namespace).stream()
        .map(object -> object.string("metadata", "name"))
        .toList();
  }
}
