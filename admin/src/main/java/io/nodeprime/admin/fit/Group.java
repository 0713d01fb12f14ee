package io.nodeprime.admin.fit;

import io.nodeprime.admin.scheduling.Workload;
import io.nodeprime.problem.Wording;

/** What the text shows as one: the pods of one owner that have equal rules, or one workload. */
final class Group {
  private final Workload first;
  private int size;

  Group(Workload first) {
    this.first = first;
  }

  Group withOneMore() {
    size++;
    return this;
  }

  /** Names this many of its pods. */
  String title(int pods) {
    return size > 1
        ? first.owner().orElseThrow() + " (" + Wording.count(pods, "Pod") + ")"
        : first.toString();
  }

  @Override
  public String toString() {
    return title(size);
  }
}
