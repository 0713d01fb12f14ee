package io.nodeprime.source;

import java.util.ArrayList;
import java.util.List;

/** Sorts documents by API group and kind, and hands each to its reader. */
final class Documents {
  private Documents() {}

  static List<ClassDocument> read(List<YamlNode> nodes, Problems problems) {
    List<ClassDocument> documents = new ArrayList<>();
    for (YamlNode node : nodes) {
      documents.add(NativeDocuments.read(Field.of(node, problems)));
    }
    return documents;
  }
}
