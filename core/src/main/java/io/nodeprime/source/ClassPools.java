package io.nodeprime.source;

import io.nodeprime.model.MachineClass;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.SharingPool;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.pool.Translation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the pool files of a class say of its nodes, beyond the class itself. */
record ClassPools(List<ClassDocument> documents, ClassHierarchy hierarchy, Problems problems) {
  /** The class with that in its provenance. The pools of a class that it extends do not count. */
  MachineClass addedTo(MachineClass read) {
    checkShared(read.name());
    Map<String, Optional<String>> ownerLabels = new LinkedHashMap<>();
    Optional<NodeTemplate> template = Optional.empty();
    List<SharingPool> sharing = new ArrayList<>();
    for (Translation pool : pools(read.name())) {
      ownerLabels.putAll(pool.ownerLabels());
      template = pool.template().isPresent() ? pool.template() : template;
      pool.sharing().ifPresent(sharing::add);
    }
    return read.with(new Provenance(read.provenance().origins(), ownerLabels, template, sharing));
  }

  /**
   * Refuses each NodePool that names this class if no machine can have it. NodePools alone would
   * make an empty class, and publishing that would take the gates off the real one.
   */
  void checkShared(String name) {
    List<SharingPool> sharing = new ArrayList<>();
    pools(name).forEach(pool -> pool.sharing().ifPresent(sharing::add));
    if (sharing.isEmpty()) {
      return;
    }
    for (SharingPool pool : sharing) {
      String fix = "set this label to the NodePool's own name, " + pool.name();
      if (own(name).size() == sharing.size()) {
        refuse(pool, "there is no class " + name + "; give its file with -c too, or " + fix);
      } else if (hierarchy.isAbstract(name)) {
        refuse(pool, "the class " + name + " is abstract; name one that is not, or " + fix);
      }
    }
  }

  private void refuse(SharingPool pool, String message) {
    problems.add(Problem.error(pool.classLabel().location(), pool.classLabel().field(), message));
  }

  private List<Translation> pools(String name) {
    List<Translation> pools = new ArrayList<>();
    for (ClassDocument document : own(name)) {
      document.translation().filter(pool -> pool.name().equals(name)).ifPresent(pools::add);
    }
    return pools;
  }

  private List<ClassDocument> own(String name) {
    return hierarchy.own(name).stream().map(documents::get).toList();
  }
}
