// Small dumps written for one test each.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/formats/dot_dump/dot_dump.h"
#include "tests/support/status.h"

namespace gpugraph::test {

using DumpEdges = std::vector<std::pair<int, int>>;

inline std::string Cluster(int number, const std::vector<std::string>& labels,
                           const DumpEdges& edges = {}) {
  std::string text = absl::StrFormat("subgraph cluster_%1$d {\nlabel=\"graph_%1$d\"\n", number);
  for (size_t i = 0; i < labels.size(); ++i) {
    absl::StrAppendFormat(&text, "\"graph_%d_node_%d\"[shape=\"%s\" label=\"%s\"];\n", number, i,
                          labels[i][0] == '{' ? "record" : "rectangle", labels[i]);
  }
  for (const auto& [from, to] : edges) {
    absl::StrAppendFormat(&text, "\"graph_%1$d_node_%2$d\" -> \"graph_%1$d_node_%3$d\";\n", number,
                          from, to);
  }
  return text + "}\n";
}

inline std::string Digraph(const std::string& clusters) {
  return "digraph dot {\n" + clusters + "}\n";
}

inline v1::Snapshot Imported(const std::string& text) {
  absl::StatusOr<v1::Snapshot> snapshot = ReadDotDump(text, "test.dot");
  EXPECT_OK(snapshot);
  return std::move(snapshot).value_or(v1::Snapshot());
}

inline v1::Snapshot ImportedChain(const std::vector<std::string>& labels) {
  DumpEdges edges;
  for (size_t i = 1; i < labels.size(); ++i) edges.emplace_back(i - 1, i);
  return Imported(Digraph(Cluster(1, labels, edges)));
}

}  // namespace gpugraph::test
