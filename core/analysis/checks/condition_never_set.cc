// condition-never-set: a conditional node that always does the same.
#include <optional>

#include "absl/strings/str_cat.h"
#include "core/analysis/checks/all_checks.h"

namespace gpugraph::checks {
namespace {

std::string FixedChoice(const v1::SnapshotNode& node, uint32_t value) {
  const uint32_t bodies = node.bodies_size();
  if (node.conditional().type() == v1::CONDITIONAL_TYPE_SWITCH) {
    return value < bodies ? absl::StrCat("always runs case ", value) : "never runs a case";
  }
  if (value != 0) return bodies > 1 ? "always runs `then`" : "always runs its body";
  return bodies > 1 ? "always runs `else`" : "never runs its body";
}

}  // namespace

void ConditionNeverSet(Subject& graph, Findings& findings) {
  if (graph.unknown_count() > 0) return;
  for (uint32_t index = 0; index < graph.node_count(); ++index) {
    const v1::SnapshotNode& node = graph.node(index);
    if (node.kind() != v1::NODE_KIND_CONDITIONAL || !graph.Setters(index).empty()) continue;
    const std::optional<uint32_t> value = graph.DefaultValue(index);
    if (graph.IsLoop(index) && value != 0U) continue;  // that is an endless-loop
    findings.Add(
        {.code = "condition-never-set", .severity = v1::SEVERITY_WARNING, .nodes = {index}}, [&] {
          return absl::StrCat("No kernel sets ", graph.ConditionName(index), ", so ",
                              value ? absl::StrCat("it stays ", *value, " and ") : "",
                              graph.Name(index), " ",
                              value ? FixedChoice(node, *value) : "always does the same",
                              ". Set it in a kernel that runs before ", graph.Name(index), ".");
        });
  }
}

}  // namespace gpugraph::checks
