// A graph file, as `gpugraph check` takes it.
#include "core/formats/graph_file/graph_file.h"

#include "core/plan/offline_plan.h"
#include "tests/fuzz/targets/promises.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

bool AcceptsGraphFile(absl::string_view text) {
  const absl::StatusOr<GraphFile> file = ParseGraphFile(text, "/dev/null/g.yaml");
  if (!Passed(file.status())) return false;
  const absl::StatusOr<v1::Snapshot> plan = PlanOffline(file->spec);
  if (plan.ok()) PromiseUsable(*plan);
  return Passed(file->Locate(plan.status()));
}

}  // namespace

FuzzTarget GraphFileTarget() {
  return {AcceptsGraphFile, [] { return SmallFilesIn(ExamplePath("graphs")); }};
}

}  // namespace gpugraph::test
