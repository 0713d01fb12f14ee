package io.nodeprime.agent.render.kubelet;

import io.nodeprime.agent.render.kubelet.RenderPlan.Merged;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.util.List;

/** How a platform's kubelet is given what the class adds. */
public interface Delivery {
  /** Where our arguments go, for people. */
  String place();

  /** Adds the files to write, and returns the flags that they come to. */
  List<Flag> deliver(Merged merged, OutputFiles output, List<Problem> problems) throws IOException;

  /** What the host sets so late that it replaces something that was delivered. */
  List<Problem> overridden(Merged merged, List<Flag> ours) throws IOException;

  /** The files outside /run that it may write, which must go when they are no longer wanted. */
  default List<String> lastingFiles() {
    return List.of();
  }

  /**
   * KubeletConfiguration drop-ins that the kubelet reads although no flag of the host names them.
   */
  default List<String> otherDropIns() throws IOException {
    return List.of();
  }

  /** The name of the Node, given the one that the flags or the kernel have. */
  default String nodeName(String given) throws IOException {
    return given;
  }
}
