package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.host.Settings;
import java.io.IOException;
import java.util.List;

/** One way of running a kubelet. */
public interface Platform {
  /** As {@code render -o json} shows it, and as the program in its unit's ExecStart is called. */
  String name();

  /** Its usual units. Each gets our drop-in, whether or not it exists yet. */
  List<String> units();

  /** Files of which any shows that the kubelet has joined a cluster. The packages' hooks agree. */
  List<String> signsOfJoining();

  /** More files that belong to one node, and so must not be in an image. */
  List<String> otherIdentity();

  /** Works out what this unit gives its kubelet. The unit may not exist. */
  HostKubelet read(KubeletUnit unit, Settings settings) throws IOException;
}
