#include "core/findings/fault_finding.h"

#include <algorithm>

#include "core/findings/report.h"

namespace gpugraph {

v1::Finding FaultFinding(v1::ContextState state, const v1::Fault& fault,
                         const v1::SourceLocation& location) {
  const Code code = state == v1::CONTEXT_STATE_TIMED_OUT ? Code("hang") : Code("fault");
  v1::Finding finding = NewFinding(code, v1::SEVERITY_ERROR, location, fault.message());
  if (!fault.node().empty()) finding.add_nodes(fault.node());
  return finding;
}

void CopyFaultInto(const v1::Graph& graph, const v1::Fault& fault, v1::Snapshot& snapshot) {
  const std::string& name = graph.has_archived() ? graph.archived().source() : graph.name();
  if (name.empty() || fault.graph() != name || snapshot.has_observations()) return;
  const auto node = std::ranges::find(snapshot.nodes(), fault.node(), &v1::SnapshotNode::name);
  *snapshot.mutable_observations()->mutable_report()->add_findings() =
      FaultFinding(graph.context_state(), fault,
                   node == snapshot.nodes().end() ? v1::SourceLocation() : node->location());
}

}  // namespace gpugraph
