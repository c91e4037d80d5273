#include "core/recording/diagnoses/hang.h"

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace gpugraph::recorder {
namespace {

uint32_t TopLevelMark(const RecordedGraph& graph, uint32_t mark) {
  while (mark != 0 && graph.nodes[mark - 1].parent != 0) mark = graph.nodes[mark - 1].parent;
  return mark;
}

}  // namespace

void HangWatch::NoteEnd(absl::Time now, RecordedGraph& graph) {
  const auto hang = graph.findings.find(std::exchange(lasting_, ""));
  if (hang == graph.findings.end()) return;
  absl::StrAppend(hang->second.mutable_message(), " It ended after ",
                  absl::FormatDuration(absl::Trunc(now - top_since_, absl::Milliseconds(100))),
                  ". If it is meant to take so long, raise --timeout.");
  graph.has_news = true;
}

const v1::Finding* HangWatch::See(TrailMark seen, absl::Time now, absl::Duration patience,
                                  Places& places, RecordedGraph& graph) {
  const uint32_t mark = seen.node > graph.nodes.size() ? 0 : seen.node;
  // Launches that follow each other may well be seen in the same node each time.
  const bool ended = seen.none_ended == 0;
  if (std::exchange(mark_, mark) != mark || ended) mark_since_ = now;
  const uint32_t top = TopLevelMark(graph, mark);
  if (std::exchange(top_, top) != top || ended) {
    NoteEnd(now, graph);
    top_since_ = now;
  }
  if (top == 0 || now - top_since_ < patience) return nullptr;
  const std::string key = absl::StrCat("hang ", top);
  if (graph.findings.contains(key)) return nullptr;

  const uint32_t culprit = now - mark_since_ >= patience / 2 ? mark : top;
  std::vector<std::string> names = {graph.NodeName(culprit - 1)};
  if (culprit != top) names.push_back(graph.NodeName(top - 1));
  graph.SetFinding(
      key, NewFinding("hang", v1::SEVERITY_ERROR, places.Of(graph.nodes[culprit - 1].site),
                      absl::StrCat(Quote(names[0]),
                                   names.size() > 1 ? ", inside " + Quote(names[1]) + "," : "",
                                   " was still running after ", absl::FormatDuration(patience),
                                   ". The nodes before it had finished. ",
                                   "Check what it waits for, or what should end its loop."),
                      names));
  const auto listed = graph.findings.find(lasting_ = key);
  return listed == graph.findings.end() ? nullptr : &listed->second;
}

}  // namespace gpugraph::recorder
