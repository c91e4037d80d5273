#include "core/recording/diagnoses/trail.h"

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace gpugraph::recorder {
namespace {

constexpr char kHangKey[] = "hang";

uint32_t TopLevelMark(const RecordedGraph& graph, uint32_t mark) {
  while (mark != 0 && graph.nodes[mark - 1].parent != 0) mark = graph.nodes[mark - 1].parent;
  return mark;
}

}  // namespace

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

const v1::Finding* HangWatch::See(uint32_t mark, absl::Time now, absl::Duration patience,
                                  Places& places, RecordedGraph& graph) {
  if (mark > graph.nodes.size()) mark = 0;
  if (std::exchange(mark_, mark) != mark) mark_since_ = now;
  const uint32_t top = TopLevelMark(graph, mark);
  if (std::exchange(top_, top) != top) {
    top_since_ = now;
    graph.has_news |= graph.findings.erase(kHangKey) != 0;
  }
  // A graph that is launched again and again may well be seen in the same node each time.
  if (std::exchange(launches_, graph.launches) != graph.launches) top_since_ = now;
  if (top == 0 || now - top_since_ < patience || graph.findings.contains(kHangKey)) return nullptr;

  const bool stuck = now - mark_since_ >= patience / 2;
  std::vector<std::string> names = {graph.NodeName((stuck ? mark : top) - 1)};
  if (stuck && mark != top) names.push_back(graph.NodeName(top - 1));
  graph.SetFinding(
      kHangKey,
      NewFinding(
          "hang", v1::SEVERITY_ERROR, places.Of(graph.nodes[(stuck ? mark : top) - 1].site),
          absl::StrCat(Quote(names[0]), names.size() > 1 ? ", inside " + Quote(names[1]) + "," : "",
                       " was still running after ", absl::FormatDuration(patience), ". ",
                       "The nodes before it had finished. ",
                       "Check what it waits for, or what should end its loop."),
          names));
  return &graph.findings.at(kHangKey);
}

}  // namespace gpugraph::recorder
