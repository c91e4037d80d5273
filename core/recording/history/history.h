// What the journal of one process implies, in memory that does not grow with the time that it runs.
// It calls no CUDA and reads no clock or file, so a journal can be replayed anywhere.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/recording/history/graph_pools.h"
#include "core/recording/history/watcher.h"
#include "core/recording/journal/modes.h"
#include "gpugraph/v1/recording.pb.h"

namespace gpugraph::recorder {

class History {
 public:
  // A node of a graph that is alive, or a recent kernel outside graphs, or neither.
  struct Runner {
    RecordedGraph* graph = nullptr;
    uint32_t node = 0;
    // The kernel, or the graph's latest launch.
    std::shared_ptr<const Deed> deed;
  };

  History(const Modes& modes, LookUp look_up, std::function<std::string()> next_graph_name)
      : modes_(modes), places_(std::move(look_up)), next_graph_name_(std::move(next_graph_name)) {}

  // Watchers hear of things in the order in which they were added.
  void Add(Watcher& watcher) { watchers_.push_back(&watcher); }
  // A Measured comes just before the launch that it is of, if it can: see Sequencer.
  void Apply(Event event);
  // `process()`, with what a review would add to it now.
  v1::RecordedProcess Preview();
  void End();

  const Modes& modes() const { return modes_; }
  Places& places() { return places_; }
  const ProgramMemory& memory() const { return memory_; }
  const GraphPools& pools() const { return pools_; }
  const Order& order() const { return order_; }
  // Empty unless all work is in the journal.
  const Contents& contents() const { return contents_; }
  const Habits& habits() const { return habits_; }
  NodeBook& book() { return book_; }
  // By their ids.
  std::map<uint64_t, RecordedGraph>& graphs() { return graphs_; }
  // Null if it has gone.
  RecordedGraph* FindGraph(uint64_t id);
  RecordedGraph* GraphOf(Handle instance);
  // 0 if no live graph has that name.
  Handle InstanceNamed(const std::string& name) const;
  const LaunchEffect& EffectOfLaunch(RecordedGraph& graph);
  Runner Identify(const Running& running);

  // For what is wrong outside any instance.
  void AddFailedCapture(SiteId began, v1::Finding finding);
  void AddProcessFinding(v1::Finding finding);
  // A check needs times that this run does not have. If it `suspects` something, it is worth a run
  // that does.
  void SkipUntimed(Code code, const std::string& reason, bool suspects);
  void Warn(const std::string& message);
  void NoteUnclearFault() { totals_.unclear_fault = true; }

  // Without its number, id and pools.
  const v1::RecordedProcess& process() const { return process_; }
  struct Totals {
    uint64_t launches = 0;
    uint64_t measured_launches = 0;
    uint64_t eager_works = 0;
    // Whether Modes::thorough would have told more of a fault.
    bool unclear_fault = false;
    // Whether a run at full speed, with some launches timed, may find lost time.
    bool wants_timing = false;
  };
  const Totals& totals() const { return totals_; }

 private:
  template <typename... Parameters, typename... Arguments>
  void Tell(void (Watcher::*what)(Parameters...), Arguments&&... arguments) {
    for (Watcher* watcher : watchers_) (watcher->*what)(arguments...);
  }

  void On(SiteSeen seen) { places_.Add(std::move(seen)); }
  void On(const Warned& warned) { Warn(warned.message); }
  void On(const Ranked& ranked);
  void On(const Allocated& made);
  void On(const Released& released);
  void On(const AllocationFailed& failed);
  void On(MappingsSeen seen) { memory_.mappings = std::move(seen.ranges); }
  void On(const HostBytesChanged& changed);
  void On(const FunctionSeen& seen) { binder_.Add(seen); }
  void On(const CodeUnloaded& unloaded);
  void On(NodeMade made) { book_.Note(std::move(made)); }
  void On(const NodeCloned& cloned) { book_.Note(cloned); }
  void On(const NodesDestroyed& destroyed) { book_.Note(destroyed); }
  void On(const CaptureBegan& began);
  void On(Refused refused) { book_.Note(std::move(refused)); }
  void On(const CaptureRuined& ruined);
  void On(const CaptureEnded& ended);
  void On(const StreamMade& made) { order_.Add(made); }
  void On(const Discarded& discarded) { order_.Discard(discarded.party); }
  void On(const Ordered& ordered);
  void On(const LaunchHeld& /*for the collector*/) {}
  void On(const Glimpsed& glimpsed) { Tell(&Watcher::OnGlimpse, glimpsed); }

  // In instances.cc.
  void On(Instantiated made);
  void On(Updated updated);
  void On(NodeUpdated updated);
  void On(const NodeEnabled& enabled);
  void On(const InstanceDestroyed& destroyed);
  void NoteMaking(RecordedGraph& graph, uint64_t call_nanos);
  void Revise(RecordedGraph& graph, bool single_node);
  std::optional<uint32_t> NodeToSet(RecordedGraph& graph, Handle node);

  // In launches.cc.
  void On(Ran ran);
  void On(const Launched& launched);
  void On(const GridsSeen& seen);
  void On(Measured measured);
  void On(const TimingBegan& began);
  void On(const Timed& timed);
  void On(const Faulted& faulted);
  std::shared_ptr<Deed> NewDeed(const Enqueued& how);
  void Measure(RecordedGraph& graph, const std::vector<MeasuredKernel>& kernels);

  const Modes modes_;
  Places places_;
  const std::function<std::string()> next_graph_name_;
  std::vector<Watcher*> watchers_;

  ProgramMemory memory_;
  GraphPools pools_;
  std::optional<AllocationFailed> just_failed_;
  Order order_;
  Contents contents_;
  Habits habits_;
  Binder binder_{memory_};
  NodeBook book_{memory_, binder_};

  std::map<uint64_t, RecordedGraph> graphs_;
  absl::flat_hash_map<Handle, uint64_t> ids_of_instances_;
  uint64_t last_graph_id_ = 0;
  // Of the captures since the last instantiation or update.
  uint64_t capture_nanos_ = 0;
  Measured next_measured_;
  // With their grids. The driver queues about a thousand on a stream.
  std::deque<std::pair<uint64_t, std::shared_ptr<const Deed>>> recent_kernels_;

  v1::RecordedProcess process_;
  Totals totals_;
};

}  // namespace gpugraph::recorder
