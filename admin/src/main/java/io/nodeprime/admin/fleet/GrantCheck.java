package io.nodeprime.admin.fleet;

import io.nodeprime.admin.cluster.ClusterObjects;
import io.nodeprime.admin.manifests.Grants;
import io.nodeprime.admin.manifests.Manifests;
import io.nodeprime.document.Value;
import io.nodeprime.model.Delegate;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rights of nodes that no policy limits, and those that a deleted policy took with it.
 */
final class GrantCheck {
  private static final String RBAC = "rbac.authorization.k8s.io/v1";
  private static final String ADMISSION = "admissionregistration.k8s.io/v1";

  private final ClusterObjects cluster;
  private final Set<String> roles;
  private final Set<String> roleBindings;

  /**
   * Each fault with its fix. An unlimited right concerns every class, whichever one is {@code only}
   * shown.
   */
  static List<String> faults(ClusterObjects cluster, Optional<String> only) {
    return new GrantCheck(cluster).faults(only);
  }

  /** The roles are read before the policies, so that an install under way raises no alarm. */
  private GrantCheck(ClusterObjects cluster) {
    this.cluster = cluster;
    roleBindings = granting("RoleBinding");
    roles = granting("Role");
  }

  private Set<String> granting(String kind) {
    Set<String> names = new TreeSet<>(names(RBAC, "Cluster" + kind));
    names.removeIf(
        name -> !name.startsWith(Manifests.CLASS_PREFIX) && !Grants.SHARED.contains(name));
    cluster
        .get(
            Value.object("apiVersion", RBAC)
                .and("kind", kind)
                .and("metadata", Map.of("namespace", Delegate.BRAKE, "name", Delegate.BRAKE)))
        .ifPresent(found -> names.add(Delegate.BRAKE));
    return names;
  }

  private List<String> faults(Optional<String> only) {
    Set<String> grants = new TreeSet<>(roles);
    grants.addAll(roleBindings);
    if (grants.isEmpty()) {
      return List.of();
    }
    // A cluster whose agents do without the delegate may still have the brake.
    if (!grants.equals(Set.of(Delegate.BRAKE))) {
      grants.addAll(Grants.SHARED);
    }
    List<String> policies = names(ADMISSION, "ValidatingAdmissionPolicy");
    Map<String, Value> bindings = new HashMap<>();
    cluster
        .list(ADMISSION, "ValidatingAdmissionPolicyBinding")
        .forEach(binding -> bindings.put(binding.string("metadata", "name"), binding.at("spec")));
    List<String> faults = new ArrayList<>();
    for (String grant : grants) {
      String policy = Grants.policyOf(grant);
      Optional<String> gap = gap(policy, policies.contains(policy), bindings.get(policy));
      boolean ofClass = grant.startsWith(Manifests.CLASS_PREFIX);
      String fix = ofClass ? "publish that class again" : "publish any class again";
      if (roles.contains(grant) && roleBindings.contains(grant)) {
        gap.ifPresent(
            what ->
                faults.add(
                    0,
                    "SECURITY: nothing limits the role %s, since %s; %s, at once"
                        .formatted(grant, what, fix)));
      } else if (!ofClass
          || only.map(name -> grant.equals(Manifests.CLASS_PREFIX + name)).orElse(true)) {
        faults.add(
            "agents lack the role %s, since %s; %s"
                .formatted(grant, gap.orElse("it or its binding is gone"), fix));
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

  private List<String> names(String apiVersion, String kind) {
    return cluster.list(apiVersion, kind).stream()
        .map(object -> object.string("metadata", "name"))
        .toList();
  }
}
