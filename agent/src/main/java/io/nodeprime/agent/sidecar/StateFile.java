package io.nodeprime.agent.sidecar;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.source.published.Revision;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What outlives a boot. Having it tells a reboot from a new VM under an old Node's name.
 *
 * @param releasedUid the Node that this machine last saw released, on the boot {@code releasedBoot}
 * @param published the text of the last good published class named {@code className}, or empty;
 *     likewise its {@code gates} and {@code extras}
 */
public record StateFile(
    String releasedUid,
    String releasedBoot,
    String className,
    String published,
    String gates,
    String extras) {
  static final String FILE = "/var/lib/nodeprime/state.json";

  /**
   * {@code install} leaves this empty file on a running machine that was a node already. Its time
   * of change counts.
   */
  public static final String ADOPTED = "/var/lib/nodeprime/adopted";

  /** Empty, and there once this machine has been released. The kubelet's drop-in looks for it. */
  public static final String RELEASED = "/var/lib/nodeprime/released";

  /** What a file turns out to be. */
  enum Health {
    SOUND,
    DAMAGED,
    OTHER_FORMAT
  }

  /** A missing file is sound: it is a new machine's. */
  static Health healthOf(Path file) {
    Value json = json(file);
    if (Json.isOfAnotherFormat(json)) {
      return Health.OTHER_FORMAT;
    }
    return json.has("format") || !Files.exists(file) ? Health.SOUND : Health.DAMAGED;
  }

  private static Value json(Path file) {
    try {
      return Json.read(Files.readString(file));
    } catch (IOException absent) {
      return Value.Scalar.NULL;
    }
  }

  /** A file that is not sound reads as a new machine's, so at worst the node waits again. */
  public static StateFile read(Path file) {
    Value json = healthOf(file) == Health.SOUND ? json(file) : Value.Scalar.NULL;
    return new StateFile(
        json.string("released", "nodeUID"),
        json.string("released", "bootID"),
        json.string("class"),
        json.string("published"),
        json.string("gates"),
        json.string("extras"));
  }

  Optional<String> releasedOnBoot(String nodeUid) {
    return releasedUid.equals(nodeUid) ? Optional.of(releasedBoot) : Optional.empty();
  }

  StateFile withRelease(String nodeUid, String bootId) {
    return new StateFile(nodeUid, bootId, className, published, gates, extras);
  }

  StateFile withPublished(Revision revision) {
    return new StateFile(
        releasedUid,
        releasedBoot,
        revision.className(),
        revision.text(),
        revision.gates(),
        revision.extras());
  }

  public String text() {
    return Json.pretty(
            Value.object("format", 1)
                .and("released", Value.object("nodeUID", releasedUid).and("bootID", releasedBoot))
                .and("class", className)
                .and("published", published)
                .and("gates", gates)
                .and("extras", extras))
        + "\n";
  }
}
