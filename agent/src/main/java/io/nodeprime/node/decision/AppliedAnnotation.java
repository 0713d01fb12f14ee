package io.nodeprime.node.decision;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.machineclass.Names;
import io.nodeprime.machineclass.Provenance;
import io.nodeprime.machineclass.Taint;
import io.nodeprime.node.owner.Ownership;
import io.nodeprime.node.view.NodeView;
import java.util.Optional;
import java.util.Set;

/**
 * The agent's own record on the Node. The node can write it, so it grants nothing: it covers only
 * what the kubelet's credential could do anyway.
 *
 * @param boot the last boot on which the Node waited, or was found not to need to
 * @param startupSlot the startup taint, so that it is still removed if the class has renamed it
 * @param synced the released Node has had the whole class at least once
 * @param agent the version that wrote it; empty for release 0.1.0, which noted none
 */
public record AppliedAnnotation(
    String boot,
    Optional<Taint.Slot> startupSlot,
    KeyRecord keys,
    boolean synced,
    String agent,
    ReleaseRecord release) {
  static final String KEY = Names.OWN_PREFIX + "applied";

  /**
   * The annotation that holds it. A later release's record, after a downgrade, is left as it is.
   */
  static String keyOn(NodeView node) {
    return Json.isOfAnotherFormat(Json.read(node.annotation(KEY))) ? KEY + "-1" : KEY;
  }

  public static Optional<AppliedAnnotation> on(NodeView node) {
    if (!(Json.read(node.annotation(keyOn(node))) instanceof Value.Mapping json)) {
      return Optional.empty();
    }
    return Optional.of(
        new AppliedAnnotation(
            json.string("boot"),
            Taint.Slot.parse(json.string("startupTaint")),
            KeyRecord.read(json),
            json.string("synced").equals("true"),
            json.string("agent"),
            ReleaseRecord.read(json)));
  }

  /** The keys of this Node that its agent leaves to the pool's owner, as far as the Node shows. */
  public static Set<Provenance.Entry> ownersKeysOn(NodeView node) {
    Set<Provenance.Entry> keys = Ownership.recordedOn(node);
    on(node).ifPresent(applied -> keys.addAll(applied.keys.owner().keys()));

    return keys;
  }

  /** Absent until the release, and for a node that the agent did not release itself. */
  public Optional<Timings> timings() {
    return release.timings();
  }

  String text() {
    Value.Mapping json =
        Value.object("format", 1)
            .and("boot", boot)
            .and("startupTaint", startupSlot.map(Taint.Slot::toString).orElse(""));
    return Json.compact(release.addTo(keys.addTo(json).and("synced", synced).and("agent", agent)));
  }
}
