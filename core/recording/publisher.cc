#include "core/recording/publisher.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/duration.h"
#include "core/base/text.h"
#include "core/recording/to_snapshot.h"

namespace gpugraph::recorder {
namespace {

constexpr uint64_t kKeptRevisions = 8;
constexpr absl::Duration kShortestPause = absl::Milliseconds(100);

void NameUnmeasured(const RecordedGraph& graph, v1::CheckReport& report) {
  std::vector<uint32_t> unmeasured;
  for (uint32_t index = 0; index < graph.nodes.size(); ++index) {
    const RecordedNode& node = graph.nodes[index];
    if (node.work.kernel && !node.disabled && !node.measured_whole) unmeasured.push_back(index);
  }
  if (unmeasured.empty()) return;
  AddSkipped(
      "race",
      absl::StrCat(Count(unmeasured.size(), "kernel"), " could not be measured in full, such as ",
                   Quote(graph.NodeName(unmeasured[0])), ". Such a kernel did not run, touched ",
                   "nothing, moves data by tensor maps, or touched too much to note."),
      report);
}

}  // namespace

bool Pace::Due(absl::Time now) {
  if (now < next_) return false;
  first_ = std::min(first_, now);
  next_ = now + std::max(kShortestPause, (now - first_) / 50);
  return true;
}

bool Publisher::Keeps(const RecordedGraph& graph) const {
  return graph.changes != seen_changes_ && graph.revision <= kKeptRevisions;
}

void Publisher::BeforeChange(const RecordedGraph& graph) {
  written_ran_ |= std::exchange(as_written_, false) && graph.changes_at_launch == graph.changes;
}

v1::Observations Publisher::Observe(const RecordedGraph& graph) const {
  v1::Observations seen;
  seen.set_process_id(process_id_);
  seen.set_capture_failed(graph.capture_failed);
  seen.set_launch_count(graph.launches);
  *seen.mutable_location() = places_.Of(graph.site);
  v1::CheckReport& report = *seen.mutable_report();
  for (const auto& [key, finding] : graph.findings) *report.add_findings() = finding;
  report.mutable_omitted()->insert(graph.omitted.begin(), graph.omitted.end());
  if (graph.capture_failed) return seen;
  AddSkipped("stale-pointer",
             modes_.pools
                 ? "Memory that a pool other than PyTorch's reuses is not seen to be freed."
                 : "Memory that a pool reuses is not seen to be freed. For PyTorch's, record "
                   "with --pools.",
             report);
  if (!modes_.trail) AddSkipped("hang", "Record with --trail to see these.", report);
  if (graph.measured) NameUnmeasured(graph, report);
  return seen;
}

void Publisher::WriteSnapshot(RecordedGraph& graph, absl::Time now) {
  const bool timings = std::exchange(graph.has_timings, false);
  const bool news = std::exchange(graph.has_news, false) || timings;
  seen_changes_ = graph.changes;
  v1::RecordingLine line;
  v1::Snapshot& snapshot = *line.mutable_snapshot() = ToSnapshot(graph, places_);
  const size_t hash = std::hash<std::string>()(snapshot.SerializeAsString());
  if (hash == written_hash_ && !news) {
    as_written_ = true;
    return;
  }
  if (snapshots_written_ > 0) {
    line.set_previous_ran(written_ran_ ||
                          (as_written_ && graph.changes_at_launch == graph.changes));
  }
  snapshot.mutable_info()->set_revision(graph.revision);
  *snapshot.mutable_info()->mutable_create_time() = ToProto(now);
  *snapshot.mutable_observations() = Observe(graph);
  if (!graph.timeline.launches().empty()) *line.mutable_timeline() = graph.timeline;
  line.set_graph(graph.name);
  if (!outlet_.Write(std::move(line))) return;
  written_hash_ = hash;
  as_written_ = true;
  written_ran_ = false;
  written_launches_ = graph.launches;
  ++snapshots_written_;
}

void Publisher::Publish(RecordedGraph& graph, absl::Time now, bool all) {
  const bool revised = graph.changes != seen_changes_ || graph.has_timings;
  const bool changed = revised || graph.launches != written_launches_;
  const bool due = changed && (all || pace_.Due(now));
  if (graph.has_news || (revised && due)) WriteSnapshot(graph, now);
  if (!due || snapshots_written_ == 0 || graph.launches == written_launches_) return;
  v1::RecordingLine line;
  line.set_graph(graph.name);
  line.set_launch_count(written_launches_ = graph.launches);
  outlet_.Write(std::move(line));
}

}  // namespace gpugraph::recorder
