// The History's account of work: launches of graphs, and all that runs outside them.
#include <algorithm>

#include "core/native/timed_runs.h"
#include "core/recording/history/history.h"
#include "core/recording/history/measurements.h"

namespace gpugraph::recorder {
namespace {

constexpr size_t kMaxRecentKernels = 8192;

}  // namespace

std::shared_ptr<Deed> History::NewDeed(const Enqueued& how) {
  return std::make_shared<Deed>(Deed{++memory_.serial, order_.Enqueue(how.stream), how});
}

void History::On(Ran ran) {
  const std::shared_ptr<Deed> deed = NewDeed(ran.how);
  ++totals_.eager_works;
  EagerWork eager{deed, binder_.Bind(std::move(ran.work))};
  deed->words = eager.work.Words();
  deed->clears = std::holds_alternative<native::Memset>(eager.work.node);
  const MeasuredKernel* seen = nullptr;
  if (ran.how.measurement == next_measured_.measurement && eager.work.kernel != nullptr &&
      !next_measured_.kernels.empty()) {
    seen = &next_measured_.kernels.back();
    habits_.Learn(eager.work, *seen);
  }
  eager.measured = seen != nullptr;
  if (modes_.eager) eager.touches = habits_.TouchesOf(eager.work, seen);
  deed->tells_host = TellsHost(eager.work, eager.touches);
  next_measured_ = {};
  Tell(&Watcher::OnEagerWork, eager);

  for (const Touched& one : eager.touches) {
    contents_.Note(one.begin, one.end, ToucherOf(deed, one));
  }
  book_.NoteOutside(eager.work, ran.how);
  if (ran.grid == 0) return;
  if (recent_kernels_.size() == kMaxRecentKernels) recent_kernels_.pop_front();
  recent_kernels_.emplace_back(ran.grid, deed);
}

const LaunchEffect& History::EffectOfLaunch(RecordedGraph& graph) {
  if (!graph.effect || graph.effect->fresh != graph.MeasuredInLastLaunch()) {
    graph.effect = EffectOf(graph, habits_);
  }
  return *graph.effect;
}

void History::Measure(RecordedGraph& graph, const std::vector<MeasuredKernel>& kernels) {
  if (kernels.empty() && std::ranges::any_of(graph.nodes, [](const RecordedNode& node) {
        return node.work.kernel != nullptr && !node.disabled;
      })) {
    graph.measured_launch = 0;  // it faulted
    return;
  }
  ++totals_.measured_launches;
  AddMeasurements(kernels, memory_.regions, graph);
  for (const RecordedNode& node : graph.nodes) {
    if (node.seen != nullptr && modes_.eager) habits_.Learn(node.work, *node.seen);
  }
  Tell(&Watcher::OnMeasured, graph);
}

void History::On(const Launched& launched) {
  const Measured measured = std::exchange(next_measured_, {});
  RecordedGraph* graph = GraphOf(launched.instance);
  if (graph == nullptr) return;
  ++totals_.launches;
  if (graph->last_launch != nullptr && order_.KnownToHost(graph->last_launch->stamp)) {
    graph->finished_launches = graph->launches;
  }
  ++graph->launches;
  graph->changes_at_launch = graph->changes;
  graph->being_set = false;

  // An instance's launches never overlap. Its event nodes count as if they were at its two ends.
  const Party& stream = launched.how.stream;
  std::vector<Party> awaited = {{Party::kEvent, launched.instance}};
  std::vector<Party> recorded = awaited;
  for (size_t i = 0; modes_.eager && i < graph->nodes.size(); ++i) {
    const native::Node& node = graph->nodes[i].work.node;
    if (!graph->nodes[i].work.known) {
      order_.Add(Ordered{{Party::kUnseen}, stream, launched.how.site});
    } else if (const auto* wait = std::get_if<native::Wait>(&node)) {
      awaited.push_back({Party::kEvent, wait->event});
    } else if (const auto* record = std::get_if<native::Record>(&node)) {
      recorded.push_back({Party::kEvent, record->event});
    }
  }
  for (const Party& event : awaited) order_.Add(Ordered{event, stream});
  const std::shared_ptr<Deed> deed = NewDeed(launched.how);
  for (const Party& event : recorded) order_.Add(Ordered{stream, event});
  deed->graph = graph->id;
  deed->launch = graph->launches;
  graph->last_launch = deed;

  if (const uint64_t id = launched.how.measurement; id != 0 && id == measured.measurement) {
    graph->measured_launch = graph->launches;
    Measure(*graph, measured.kernels);
  } else if (id != 0) {
    graph->awaited_measurement = id;
  }
  deed->tells_host = modes_.eager && EffectOfLaunch(*graph).tells_host;
  Tell(&Watcher::OnLaunch, *graph);
  if (!modes_.eager) return;
  const LaunchEffect& effect = EffectOfLaunch(*graph);
  for (const NodeTouch& one : effect.inputs) {
    Toucher reader = ToucherOf(deed, one, one.node);
    reader.how = Touch::kRead;
    contents_.Note(one.begin, one.end, reader);
  }
  for (const NodeTouch& one : effect.outputs) {
    Toucher writer = ToucherOf(deed, one, one.node);
    writer.consumed = one.consumed;
    contents_.Note(one.begin, one.end, writer);
  }
}

void History::On(Measured measured) {
  for (auto& [id, graph] : graphs_) {
    if (graph.awaited_measurement != measured.measurement) continue;
    graph.awaited_measurement = 0;
    return Measure(graph, measured.kernels);
  }
  next_measured_ = std::move(measured);
}

// A measurement tells equal kernels apart better.
void History::On(const GridsSeen& seen) {
  RecordedGraph* graph = GraphOf(seen.instance);
  if (graph != nullptr && !graph->measured) AddGrids(seen.kernels, *graph);
}

// The fault has taken the measurement with it, but not the first access to each page.
void History::On(const Faulted& faulted) {
  for (const Running& running : faulted.running) {
    const Runner runner = Identify(running);
    if (runner.graph != nullptr)
      AddAccesses(running.kernel.accesses, memory_.regions, *runner.graph, runner.node);
  }
  Tell(&Watcher::OnFault, faulted);
}

History::Runner History::Identify(const Running& running) {
  if (RecordedGraph* marked = GraphOf(running.instance)) {
    if (running.rank >= marked->ranked.size()) return {};
    return {marked, marked->ranked[running.rank], marked->last_launch};
  }
  if (running.kernel.grid == 0) return {};
  for (auto& [id, graph] : graphs_) {
    const auto node = std::ranges::find(graph.nodes, running.kernel.grid, &RecordedNode::grid);
    if (node == graph.nodes.end()) continue;
    return {&graph, static_cast<uint32_t>(node - graph.nodes.begin()), graph.last_launch};
  }
  for (const auto& [grid, deed] : recent_kernels_) {
    if (grid == running.kernel.grid) return {.deed = deed};
  }
  return {};
}

void History::On(const TimingBegan& began) {
  RecordedGraph* graph = GraphOf(began.instance);
  if (graph == nullptr) return;
  graph->timeline.Clear();
  graph->launches_to_time = began.launches;
}

void History::On(const Timed& timed) {
  RecordedGraph* graph = GraphOf(timed.instance);
  if (graph == nullptr) return;
  std::vector<DeviceRun> runs;
  for (const TimedRun& run : timed.runs) {
    const auto index = graph->first_indexes.find(run.node);
    // The driver may run something in a disabled node's place.
    if (index == graph->first_indexes.end() || graph->nodes[index->second].disabled) continue;
    runs.push_back({index->second + 1, run.start_nanos, run.end_nanos});
  }
  size_t total = runs.size();
  for (const auto& launch : graph->timeline.launches()) total += launch.node_ids_size();
  if (const absl::Status room = CheckTimedRuns(total); !room.ok()) {
    return Warn(std::string(room.message()));
  }
  graph->timeline.set_revision(graph->revision);
  *graph->timeline.add_launches() = TimedLaunchOf(std::move(runs));
  graph->has_timings = true;
  if (graph->launches_to_time == 1) {
    ++graph->profile_count;
    graph->has_news = true;
  }
  if (graph->launches_to_time > 0) --graph->launches_to_time;
  Tell(&Watcher::OnTimed, *graph);
}

}  // namespace gpugraph::recorder
