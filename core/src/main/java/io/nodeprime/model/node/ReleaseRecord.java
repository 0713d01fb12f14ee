package io.nodeprime.model.node;

import io.nodeprime.document.Value;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The part of our annotation that says how the node was released. It is written along with other
 * changes, so that the story outlives the agent that saw it.
 *
 * @param exposed the Node has been without its startup taint, on this machine or a former one
 * @param waived present once the agent has asked for release: the gates that it went without
 * @param dropped the gates that an edit had taken out of the class by then
 * @param forced the gates that had not passed when someone else removed the taint
 * @param adopted it joined before nodeprime, and so never waited
 */
public record ReleaseRecord(
    boolean exposed,
    Optional<List<String>> waived,
    List<String> dropped,
    List<String> forced,
    boolean adopted,
    Optional<Timings> timings) {
  public static final ReleaseRecord NONE = read(Value.Scalar.NULL);

  public static ReleaseRecord read(Value json) {
    return new ReleaseRecord(
        json.string("exposed").equals("true") || json.string("synced").equals("true"),
        json.has("waived") ? Optional.of(json.strings("waived")) : Optional.empty(),
        json.strings("dropped"),
        json.strings("forced"),
        json.string("adopted").equals("true"),
        Timings.read(json.at("millis")));
  }

  /** The gates that it was released without. */
  public String unpassed() {
    return Stream.of(waived.orElse(List.of()), dropped, forced)
        .flatMap(List::stream)
        .collect(Collectors.joining(", "));
  }

  Value.Mapping addTo(Value.Mapping record) {
    Value.Mapping json = record.and("waived", waived.orElse(null));
    json = exposed ? json.and("exposed", true) : json;
    json = dropped.isEmpty() ? json : json.and("dropped", dropped);
    json = forced.isEmpty() ? json : json.and("forced", forced);
    json = adopted ? json.and("adopted", true) : json;
    return timings.isEmpty() ? json : json.and("millis", timings.get().json());
  }
}
