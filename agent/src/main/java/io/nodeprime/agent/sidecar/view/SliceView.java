package io.nodeprime.agent.sidecar.view;

import io.nodeprime.document.Value;
import java.util.List;
import java.util.stream.Stream;

/**
 * A ResourceSlice of this node, in any version of its API.
 *
 * @param generation that of its pool. Only a pool's newest slices count
 * @param expected how many slices its pool has in that generation
 * @param usable the devices that no taint keeps claims from
 */
public record SliceView(String driver, String pool, long generation, long expected, int usable) {
  /** The versions of its API, the newest first. */
  public static final List<String> VERSIONS = List.of("v1", "v1beta2", "v1beta1");

  /** What {@link #of} reads. A device's attributes are most of a slice, and are left out. */
  public static final List<String> FIELDS =
      List.of(
          "spec/driver",
          "spec/pool",
          "spec/devices/taints/effect",
          "spec/devices/basic/taints/effect");

  public static SliceView of(Value slice) {
    return new SliceView(
        slice.string("spec", "driver"),
        slice.string("spec", "pool", "name"),
        slice.number("spec", "pool", "generation").orElse(0L),
        slice.number("spec", "pool", "resourceSliceCount").orElse(1L),
        (int) slice.list("spec", "devices").stream().filter(SliceView::isUsable).count());
  }

  private static boolean isUsable(Value device) {
    return Stream.concat(device.list("taints").stream(), device.list("basic", "taints").stream())
        .noneMatch(taint -> List.of("NoSchedule", "NoExecute").contains(taint.string("effect")));
  }
}
