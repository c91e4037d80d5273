// empty-graph: a graph without nodes.

#include "core/analysis/checks/all_checks.h"

namespace gpugraph::checks {

void EmptyGraph(Subject& graph, Findings& findings) {
  const v1::Observations& seen = graph.snapshot().observations();
  if (graph.node_count() > 0 || seen.capture_failed() || seen.process_only()) return;
  findings.Add({.code = "empty-graph", .severity = v1::SEVERITY_WARNING}, [&] {
    return std::string("The graph has no nodes, so a launch does nothing. ") +
           (graph.authored() ? "Add some under `nodes`."
                             : "Check that the work ran on the stream that was being captured.");
  });
}

}  // namespace gpugraph::checks
