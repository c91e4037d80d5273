// A DOT dump, from its syntax down to its labels.
#include "core/formats/dot_dump/dot_dump.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/fuzz/targets/promises.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

bool AcceptsDump(absl::string_view text) {
  const absl::StatusOr<v1::Snapshot> snapshot = ReadDotDump(text, "g.dot");
  if (snapshot.ok()) PromiseUsable(*snapshot);
  return Passed(snapshot.status());
}

// Real dumps, and each of their nodes alone, where a change is likely to land in a label.
std::vector<std::string> DumpSeeds() {
  std::vector<std::string> seeds;
  for (const std::string& dump : SmallFilesIn(DataPath("dot"))) {
    seeds.push_back(dump);
    for (const absl::string_view node : absl::StrSplit(dump, "\n\n")) {
      if (!absl::StartsWith(node, "\"graph_") || !absl::EndsWith(node, "\"];")) continue;
      seeds.push_back(absl::StrCat("digraph dot {subgraph cluster_1 {\n", node, "}}"));
    }
  }
  return seeds;
}

}  // namespace

FuzzTarget DotDumpTarget() { return {AcceptsDump, DumpSeeds}; }

}  // namespace gpugraph::test
