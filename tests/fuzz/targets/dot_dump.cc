// A DOT dump, from its syntax down to its labels.
#include "core/formats/dot_dump/dot_dump.h"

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

}  // namespace

FuzzTarget DotDumpTarget() {
  return {AcceptsDump, [] { return SmallFilesIn(DataPath("dot")); }};
}

}  // namespace gpugraph::test
