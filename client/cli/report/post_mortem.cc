#include "client/cli/report/post_mortem.h"

#include <algorithm>

#include "core/base/resource_name.h"

namespace gpugraph::cli {

absl::StatusOr<std::optional<v1::Finding>> LaunchFinding(const client::Client& client,
                                                         const v1::Graph& graph,
                                                         const v1::Snapshot& snapshot) {
  const bool hung = graph.context_state() == v1::CONTEXT_STATE_TIMED_OUT;
  if (!hung && graph.context_state() != v1::CONTEXT_STATE_FAULTED) return std::nullopt;
  v1::Fault fault = graph.archived().fault();
  if (!graph.has_archived()) {
    GG_ASSIGN_OR_RETURN(const ResourceName name, ParseChildName(graph.name(), kGraphs));
    GG_ASSIGN_OR_RETURN(const v1::Context context, client.GetContext(std::string(name.context)));
    fault = context.fault();
  }
  if (fault.graph() != (graph.has_archived() ? graph.archived().source() : graph.name())) {
    return std::nullopt;
  }

  v1::Finding finding;
  finding.set_code(hung ? "hang" : "fault");
  finding.set_severity(v1::SEVERITY_ERROR);
  finding.set_message(fault.message());
  if (!fault.node().empty()) finding.add_nodes(fault.node());
  for (const v1::SnapshotNode& node : snapshot.nodes()) {
    if (node.name() == fault.node()) *finding.mutable_location() = node.location();
  }
  return finding;
}

void AddLaunchFinding(const v1::Finding& finding, v1::CheckReport& report) {
  *report.add_findings() = finding;
  auto& findings = *report.mutable_findings();
  std::rotate(findings.pointer_begin(), findings.pointer_end() - 1, findings.pointer_end());
  auto& skipped = *report.mutable_skipped();
  const auto of_launches = [](const v1::SkippedCheck& check) {
    return check.code() == "fault" || check.code() == "hang";
  };
  skipped.erase(std::remove_if(skipped.begin(), skipped.end(), of_launches), skipped.end());
}

JsonObject FaultJson(const v1::Finding& finding) {
  return JsonObject()
      .Set("code", finding.code())
      .Set("node", finding.nodes().empty() ? "" : finding.nodes(0))
      .Set("message", finding.message());
}

}  // namespace gpugraph::cli
