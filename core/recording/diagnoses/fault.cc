#include "core/recording/diagnoses/fault.h"

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace gpugraph::recorder {

v1::Finding FaultAtMark(const RecordedGraph& graph, uint32_t mark, const std::string& error,
                        bool only_graph_running, Places& places) {
  const std::string name = graph.NodeName(mark - 1);
  return NewFinding(
      "fault", v1::SEVERITY_ERROR, places.Of(graph.nodes[mark - 1].site),
      absl::StrCat(
          Quote(name), " was running when the device faulted (", error, "), in launch ",
          Grouped(graph.launches), " or one queued before it. ",
          only_graph_running ? "" : "A node of another graph was running too. ",
          "The nodes before it had finished. Check the indexes and pointers that it gets."),
      {name});
}

v1::Finding FaultAfterLaunch(const RecordedGraph& graph, const std::string& error, Places& places) {
  return NewFinding("fault", v1::SEVERITY_ERROR, places.Of(graph.site),
                    absl::StrCat("The device faulted (", error, ") after launch ",
                                 Grouped(graph.launches), " of this graph, in the graph or in ",
                                 "other work since. To learn which node, record with --trail."));
}

v1::Finding FaultOutsideGraphs(const std::string& error, SiteId noticed, Places& places) {
  return NewFinding(
      "fault", v1::SEVERITY_ERROR, places.Of(noticed),
      absl::StrCat("The device faulted (", error, ") while no graph was seen to run. ",
                   "The program learnt of it", noticed == 0 ? " later" : places.At(noticed),
                   ", so look at the work that it had launched outside graphs before that. ",
                   "With CUDA_LAUNCH_BLOCKING=1 the faulting launch itself fails."));
}

}  // namespace gpugraph::recorder
