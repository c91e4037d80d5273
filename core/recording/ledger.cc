#include "core/recording/ledger.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/native/timed_runs.h"
#include "core/recording/diagnoses/fault.h"
#include "core/recording/diagnoses/pageable_copy.h"
#include "core/recording/diagnoses/stale_pointer.h"
#include "core/recording/history/measurements.h"

namespace gpugraph::recorder {
namespace {

constexpr int kMaxWarnings = 16;
// It sorts last, so that a fault is listed after what may have caused it.
constexpr char kFaultKey[] = "~fault";

}  // namespace

Ledger::Ledger(uint32_t number, uint32_t process_id, Options options, Outlet& outlet)
    : options_(std::move(options)), outlet_(outlet), places_(options_.resolve) {
  process_.set_number(number);
  process_.set_process_id(process_id);
}

void Ledger::Apply(Event event, absl::Time now) {
  now_ = now;
  std::visit(
      [this](auto& one) {
        if constexpr (requires { this->On(std::move(one)); }) {
          On(std::move(one));
        } else if constexpr (std::is_void_v<decltype(book_.Note(std::move(one)))>) {
          book_.Note(std::move(one));
        } else if (std::optional<RecordedGraph> failed = book_.Note(one)) {
          const auto capture = NewInstance(*std::move(failed));
          capture->publisher.Publish(capture->graph, now_, /*all=*/true);
        }
      },
      event);
}

Ledger::Instance* Ledger::Find(Handle handle) {
  const auto found = instances_.find(handle);
  return found == instances_.end() ? nullptr : found->second.get();
}

std::unique_ptr<Ledger::Instance> Ledger::NewInstance(RecordedGraph graph) {
  graph.name = outlet_.NextGraphName();
  return std::make_unique<Instance>(
      Instance{std::move(graph), {process_.process_id(), options_.modes, places_, outlet_}});
}

void Ledger::On(const Warned& warned) {
  const std::string message = AsUtf8(warned.message);
  if (process_.warnings_size() >= kMaxWarnings ||
      std::ranges::count(process_.warnings(), message) != 0) {
    return;
  }
  process_.add_warnings(message);
  process_changed_ = true;
  PublishProcess(/*all=*/true);
}

void Ledger::On(const Allocated& made) {
  memory_.Of(made.allocator).Add(made);
  memory_.last_ticket = std::max(memory_.last_ticket, made.ticket);
}

void Ledger::On(Instantiated made) {
  auto instance = NewInstance({.site = made.site});
  RecordedGraph& graph = instance->graph;
  graph.device.set_id(absl::StrCat("cuda:", made.device));
  graph.device.set_kind(v1::DEVICE_KIND_CUDA);
  graph.device.set_name(AsUtf8(made.device_name));
  instance->mark = made.mark;
  instance->first_indexes = IndexesOf(made.graph);
  if (!book_.Fill(std::move(made.graph), graph)) {
    return On(Warned{absl::StrCat("A graph of over ", Count(kMaxNodes, "node"), " is left out.")});
  }
  CheckPageableCopies(places_, graph);
  instance->publisher.Publish(graph, now_, /*all=*/true);
  if (!made.error.empty()) {
    return On(Warned{absl::StrCat("CUDA refused to instantiate ", graph.name, places_.At(made.site),
                                  " (", made.error, ").")});
  }
  On(InstanceDestroyed{made.instance});  // as it is when its context is reset
  instances_[made.instance] = std::move(instance);
  process_.set_instances_made(process_.instances_made() + 1);
  process_changed_ = true;
}

void Ledger::On(const Launched& launched) {
  Instance* instance = Find(launched.instance);
  if (instance == nullptr) return;
  RecordedGraph& graph = instance->graph;
  ++graph.launches;
  graph.changes_at_launch = graph.changes;
  instance->being_set = false;
  if (launched.site != 0) instance->launch_site = launched.site;
  if (std::exchange(instance->checked_at, memory_.changes()) != memory_.changes()) {
    CheckStalePointers(memory_, launched.site, places_, graph);
  }
  if (instance->publisher.Keeps(graph)) instance->publisher.Publish(graph, now_, /*all=*/true);
}

void Ledger::On(const Timed& timed) {
  Instance* instance = Find(timed.instance);
  if (instance == nullptr) return;
  RecordedGraph& graph = instance->graph;
  std::vector<DeviceRun> runs;
  for (const TimedRun& run : timed.runs) {
    const auto index = instance->first_indexes.find(run.node);
    // The driver may run something in a disabled node's place.
    if (index == instance->first_indexes.end() || graph.nodes[index->second].disabled) continue;
    runs.push_back({index->second + 1, run.start_nanos, run.end_nanos});
  }
  size_t total = runs.size();
  for (const auto& launch : graph.timeline.launches()) total += launch.node_ids_size();
  if (const absl::Status room = CheckTimedRuns(total); !room.ok()) {
    return On(Warned{std::string(room.message())});
  }
  graph.timeline.set_revision(graph.revision);
  *graph.timeline.add_launches() = TimedLaunchOf(std::move(runs));
  graph.has_timings = true;
}

void Ledger::On(const Measured& measured) {
  Instance* instance = Find(measured.instance);
  if (instance == nullptr) return;
  AddMeasurements(measured.kernels, memory_.regions, instance->graph);
  CheckStalePointers(memory_, instance->launch_site, places_, instance->graph);
  // Now, as the next update drops them.
  instance->publisher.Publish(instance->graph, now_, /*all=*/true);
}

void Ledger::On(const Faulted& faulted) {
  faulted_ = true;
  const std::string error = AsUtf8(faulted.error);
  std::vector<Instance*> running;
  for (const auto& [handle, instance] : instances_) {
    const uint32_t mark = instance->mark < faulted.marks.size() ? faulted.marks[instance->mark] : 0;
    if (mark != 0 && mark <= instance->graph.nodes.size()) running.push_back(instance.get());
  }
  for (Instance* instance : running) {
    instance->graph.SetFinding(kFaultKey,
                               FaultAtMark(instance->graph, faulted.marks[instance->mark], error,
                                           running.size() == 1, places_));
  }
  if (!running.empty()) return;
  Instance* suspect = Find(faulted.suspect);
  if (suspect != nullptr && suspect->mark == kNoMark) {
    return suspect->graph.SetFinding(kFaultKey, FaultAfterLaunch(suspect->graph, error, places_));
  }
  *process_.add_findings() = FaultOutsideGraphs(error, faulted.site, places_);
  process_changed_ = true;
  PublishProcess(/*all=*/true);
}

void Ledger::On(const InstanceDestroyed& destroyed) {
  process_.set_peak_live_instances(
      std::max<uint64_t>(process_.peak_live_instances(), instances_.size()));
  const auto gone = instances_.extract(destroyed.instance);
  if (!gone) return;
  gone.mapped()->publisher.Publish(gone.mapped()->graph, now_, /*all=*/true);
  process_changed_ = true;
}

void Ledger::PublishProcess(bool all) {
  if (!process_changed_ || !(all || process_pace_.Due(now_))) return;
  process_changed_ = false;
  process_.set_live_instances(instances_.size());
  process_.set_peak_live_instances(
      std::max<uint64_t>(process_.peak_live_instances(), instances_.size()));
  v1::RecordingLine line;
  *line.mutable_process() = process_;
  outlet_.Write(std::move(line));
}

void Ledger::Tick(const std::vector<TrailMark>& marks, absl::Time now) {
  now_ = now;
  for (const auto& [handle, instance] : instances_) {
    RecordedGraph& graph = instance->graph;
    if (!faulted_ && instance->mark < marks.size()) {
      if (const v1::Finding* hang =
              instance->hang.See(marks[instance->mark], now, options_.patience, places_, graph)) {
        outlet_.Alert(*hang);
      }
    }
    instance->publisher.Publish(graph, now, /*all=*/false);
  }
  PublishProcess(/*all=*/false);
}

void Ledger::Close(absl::Time now) {
  now_ = now;
  for (const auto& [handle, instance] : instances_) {
    instance->publisher.Publish(instance->graph, now, /*all=*/true);
  }
  PublishProcess(/*all=*/true);
}

}  // namespace gpugraph::recorder
