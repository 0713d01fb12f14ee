package io.nodeprime.model.node;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.Names;
import io.nodeprime.model.Taint;
import java.util.Optional;

/**
 * The agent's own record on the Node. The node can write it, so it grants nothing: it covers only
 * what the kubelet's credential could do anyway.
 *
 * @param boot the last boot on which the Node waited, or was found not to need to
 * @param startupSlot the startup taint, so that it is still removed if the class has renamed it
 * @param synced the released Node has had the whole class at least once
 * @param agent the version that wrote it; empty if the record names none
 */
public record AppliedAnnotation(
    String boot,
    Optional<Taint.Slot> startupSlot,
    KeyRecord keys,
    boolean synced,
    String agent,
    ReleaseRecord release) {
  public static final String KEY = Names.OWN_PREFIX + "applied";

  /** Empty if the Node has no record, or one that is damaged or of an unknown format. */
  public static Optional<AppliedAnnotation> on(NodeView node) {
    if (!(Json.read(node.annotation(KEY)) instanceof Value.Mapping json)
        || Json.isOfAnotherFormat(json)) {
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

  /** Absent until the release, and for a node that the agent did not release itself. */
  public Optional<Timings> timings() {
    return release.timings();
  }

  public String text() {
    Value.Mapping json =
        Value.object("format", 1)
            .and("boot", boot)
            .and("startupTaint", startupSlot.map(Taint.Slot::toString).orElse(""));
    return Json.compact(release.addTo(keys.addTo(json).and("synced", synced).and("agent", agent)));
  }
}
