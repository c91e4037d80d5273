#include "core/device/loop_guards.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "core/base/error.h"
#include "core/device/builtin_kernels.h"
#include "core/model/describe.h"

namespace gpugraph {

namespace {

bool MaySet(const Structure& graph, uint32_t node, absl::string_view condition) {
  for (uint32_t body = 0; body < graph.BodyCount(node); ++body) {
    for (const uint32_t inner : graph.scopes()[graph.BodyScope(node, body)].nodes) {
      if (MaySet(graph, inner, condition)) return true;
    }
  }
  return std::ranges::count(ConditionsOf(graph.node(node).kernel()), condition) != 0;
}

}  // namespace

std::vector<uint32_t> LastInPass(const Structure& graph, uint32_t loop) {
  const std::vector<uint32_t> order = graph.Order(graph.BodyScope(loop, 0));
  absl::flat_hash_set<uint32_t> below_setter;
  std::vector<uint32_t> last;
  for (const uint32_t node : order) {
    if (!below_setter.contains(node) &&
        !MaySet(graph, node, graph.node(loop).conditional().condition())) {
      continue;
    }
    if (graph.EdgesOutOf(node).empty()) {
      last.push_back(node);
    } else {
      below_setter.insert(graph.To(graph.EdgesOutOf(node).back()));
    }
  }
  if (last.empty() && !order.empty()) last.push_back(order.back());
  return last;
}

// One thread for the process, which has one launch at a time. Launches in a row do not wake it.
class LoopGuards::Alarm {
 public:
  using Clock = std::chrono::steady_clock;

  static Alarm& Get() {
    static auto* const alarm = new Alarm;
    return *alarm;
  }

  // Null disarms it.
  void Set(LoopGuards* guards, Clock::time_point deadline = Clock::time_point::max()) {
    const std::lock_guard lock(mutex_);
    guards_ = guards;
    deadline_ = deadline;
    if (deadline_ < waking_) sooner_.notify_one();
  }

 private:
  Alarm() { std::thread(&Alarm::Keep, this).detach(); }

  [[noreturn]] void Keep() {
    for (std::unique_lock lock(mutex_);; sooner_.wait_until(lock, waking_)) {
      if (Clock::now() >= deadline_) {
        guards_->AskToStop();
        deadline_ = Clock::time_point::max();
      }
      waking_ = std::min(deadline_, Clock::now() + std::chrono::hours(1));
    }
  }

  std::mutex mutex_;
  std::condition_variable sooner_;
  LoopGuards* guards_ = nullptr;
  Clock::time_point deadline_ = Clock::time_point::max();
  Clock::time_point waking_ = Clock::time_point::max();
};

absl::Status LoopGuards::Reserve(const v1::Snapshot& part) {
  const size_t count = std::ranges::count_if(part.nodes(), IsLoop);
  if (count == 0) return absl::OkStatus();
  const auto allocate = [&](v1::MemoryKind kind, size_t each) {
    v1::SnapshotBuffer block;
    block.set_memory(kind);
    block.set_size_bytes(count * each);
    return inventory_.device().Allocate(block);
  };
  Block block{.loops = count};
  GG_ASSIGN_OR_RETURN(block.states, allocate(v1::MEMORY_KIND_DEVICE, sizeof(builtin::LoopState)));
  GG_ASSIGN_OR_RETURN(block.news, allocate(v1::MEMORY_KIND_HOST, sizeof(builtin::LoopNews)));
  for (size_t i = 0; i < count; ++i) {
    loops_.push_back({.state = block.states->handle() + i * sizeof(builtin::LoopState),
                      .news = native::FromHandle<builtin::LoopNews*>(block.news->handle()) + i});
  }
  blocks_.push_back(std::move(block));
  return absl::OkStatus();
}

absl::StatusOr<native::Handle> LoopGuards::AddGuard(
    const char* function, const Loop& loop, native::Handle body,
    absl::Span<const native::Dependency> dependencies) {
  v1::KernelParameters named;
  named.set_function(function);
  named.set_built_in(true);
  native::Kernel kernel{.grid = {1, 1, 1}, .block = {1, 1, 1}};
  GG_ASSIGN_OR_RETURN(kernel.function, inventory_.FindFunction(named));
  for (const uint64_t word : {loop.state, native::ToHandle(loop.news), loop.condition,
                              loop.max_passes, uint64_t{v1::DATA_TYPE_U8}}) {
    kernel.arguments.Add(&word, sizeof(word));
  }
  native::Node node = std::move(kernel);
  return graph_.AddNode(body, dependencies, node);
}

// The first guard is spliced in before the loop, so that a chain stays one: drivers fail fewer.
absl::StatusOr<native::Handle> LoopGuards::AddNode(
    native::Handle body, absl::Span<const native::Dependency> dependencies,
    const v1::SnapshotNode& planned, native::Node& node) {
  if (!IsLoop(planned)) return graph_.AddNode(body, dependencies, node);
  const size_t index = index_of_loop_.size();
  Loop& loop = loops_[index];
  loop.name = planned.name();
  loop.max_passes = planned.conditional().max_passes();
  loop.condition = std::get<native::Conditional>(node).condition;
  GG_ASSIGN_OR_RETURN(loop.entry, AddGuard("enter_loop", loop, body, dependencies));
  const native::Dependency after_entry{loop.entry};
  GG_ASSIGN_OR_RETURN(const native::Handle handle, graph_.AddNode(body, {&after_entry, 1}, node));
  loop.body = std::get<native::Conditional>(node).bodies[0];
  index_of_loop_[handle] = index;
  guards_[loop.entry] = handle;
  ++hidden_edges_[body];
  return handle;
}

absl::Status LoopGuards::Close(native::Handle node, absl::Span<const native::Dependency> last) {
  const Loop& loop = loops_[index_of_loop_.at(node)];
  for (const native::Dependency& inner : last) last_in_pass_.insert(inner.node);
  GG_ASSIGN_OR_RETURN(const native::Handle guard, AddGuard("end_pass", loop, loop.body, last));
  guards_[guard] = 0;
  hidden_edges_[loop.body] += last.size();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<native::Handle>> LoopGuards::GetNodes(native::Handle body) const {
  GG_ASSIGN_OR_RETURN(std::vector<native::Handle> nodes, graph_.GetNodes(body));
  std::erase_if(nodes, [&](native::Handle node) { return guards_.contains(node); });
  return nodes;
}

absl::StatusOr<std::vector<native::Handle>> LoopGuards::GetRoots(native::Handle body) const {
  GG_ASSIGN_OR_RETURN(std::vector<native::Handle> roots, graph_.GetRoots(body));
  for (native::Handle& root : roots) {
    if (const auto guard = guards_.find(root); guard != guards_.end()) root = guard->second;
  }
  std::erase(roots, 0);
  return roots;
}

absl::StatusOr<uint64_t> LoopGuards::CountEdges(native::Handle body) const {
  GG_ASSIGN_OR_RETURN(const uint64_t edges, graph_.CountEdges(body));
  return edges - (hidden_edges_.contains(body) ? hidden_edges_.at(body) : 0);
}

absl::Status LoopGuards::GetDependencies(native::Handle node,
                                         std::vector<native::Dependency>& dependencies) const {
  const auto loop = index_of_loop_.find(node);
  return graph_.GetDependencies(loop == index_of_loop_.end() ? node : loops_[loop->second].entry,
                                dependencies);
}

absl::StatusOr<uint32_t> LoopGuards::CountDependents(native::Handle node) const {
  GG_ASSIGN_OR_RETURN(const uint32_t dependents, graph_.CountDependents(node));
  return dependents - last_in_pass_.count(node);
}

absl::Status LoopGuards::Watch(absl::Duration timeout, absl::FunctionRef<absl::Status()> launch) {
  if (loops_.empty()) return launch();
  for (const Loop& loop : loops_) *loop.news = {};
  Alarm::Get().Set(this, Alarm::Clock::now() + absl::ToChronoNanoseconds(timeout));
  const absl::Status status = launch();
  Alarm::Get().Set(nullptr);
  GG_RETURN_IF_ERROR(status);
  if (!std::exchange(asked_to_stop_, false)) return absl::OkStatus();
  for (const Block& block : blocks_) {
    const std::string zeros(block.loops * sizeof(builtin::LoopState), '\0');
    GG_RETURN_IF_ERROR(block.states->Write(0, zeros));
  }
  return Stopped();
}

// Only the launch's own failure is of interest.
void LoopGuards::AskToStop() {
  asked_to_stop_ = true;
  inventory_.device().AttachThread().IgnoreError();
  for (const Block& block : blocks_) {
    for (size_t i = 0; i < block.loops; ++i) {
      block.states->Signal(i * sizeof(builtin::LoopState) + offsetof(builtin::LoopState, stop));
    }
  }
}

// Loops within each other all stop, and so do later ones at their first pass. The one to blame is
// the innermost that had made far more passes than it ever did.
absl::Status LoopGuards::Stopped() const {
  const Loop* culprit = nullptr;
  for (const Loop& loop : loops_) {
    const uint64_t passes = loop.news->stopped_passes;
    const bool unusual = passes > 1 && passes > 2 * loop.news->usual_passes;
    if (passes > 0 && (culprit == nullptr || unusual)) culprit = &loop;
  }
  if (culprit == nullptr) return absl::OkStatus();
  const absl::Status status = With(absl::AbortedError(""), Detail::kReason, kLaunchTimeout);
  return With(With(status, Detail::kNode, culprit->name), Detail::kPasses,
              absl::StrCat(culprit->news->stopped_passes));
}

void LoopGuards::AddLoops(v1::LaunchResult& result) const {
  for (const Loop& loop : loops_) {
    v1::LoopRun& run = *result.add_loops();
    run.set_node(loop.name);
    run.set_passes(loop.news->passes);
    run.set_reached_bound(loop.news->reached_bound != 0);
  }
}

}  // namespace gpugraph
