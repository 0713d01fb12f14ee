package io.nodeprime.admin.fleet;

/** Where a node stands, worst first. The titles are part of the interface. */
enum NodeState {
  HELD("Held"),
  SILENT("Silent"),
  UNHEALTHY("Unhealthy"),
  WAITING("Waiting"),
  DRIFTED("Drifted"),
  RELEASED("Released"),
  UNMANAGED("Unmanaged");

  private final String title;

  NodeState(String title) {
    this.title = title;
  }

  /** Whether it fails {@code --check}. */
  boolean isFault() {
    return this != RELEASED && this != UNMANAGED;
  }

  @Override
  public String toString() {
    return title;
  }
}
