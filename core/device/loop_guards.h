// Two kernels of ours around each WHILE: they count its passes, end it at its bound, and let a
// launch's timeout stop it. Read through this, the graph is as its author wrote it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/device/inventory.h"
#include "core/model/structure.h"
#include "gpugraph/v1/launch.pb.h"

namespace gpugraph {

namespace builtin {
struct LoopNews;
}

// The nodes of a loop's body that the guard which ends a pass must follow: a sink below each that
// may set its condition, or else any one. Driver 580 can hang where all branches are joined.
std::vector<uint32_t> LastInPass(const Structure& graph, uint32_t loop);

class LoopGuards {
 public:
  // It must outlive `graph`, whose nodes point to its memory.
  LoopGuards(Inventory& inventory, DeviceGraph& graph) : inventory_(inventory), graph_(graph) {}

  // Makes room for the loops of a part that is about to be built.
  absl::Status Reserve(const v1::Snapshot& part);
  // As DeviceGraph::AddNode. A loop needs Close once its body has its nodes.
  absl::StatusOr<native::Handle> AddNode(native::Handle body,
                                         absl::Span<const native::Dependency> dependencies,
                                         const v1::SnapshotNode& planned, native::Node& node);
  // `last` are the nodes of its LastInPass.
  absl::Status Close(native::Handle node, absl::Span<const native::Dependency> last);

  // As DeviceGraph's.
  absl::StatusOr<std::vector<native::Handle>> GetNodes(native::Handle body) const;
  absl::StatusOr<std::vector<native::Handle>> GetRoots(native::Handle body) const;
  absl::StatusOr<uint64_t> CountEdges(native::Handle body) const;
  absl::Status GetDependencies(native::Handle node,
                               std::vector<native::Dependency>& dependencies) const;
  absl::StatusOr<uint32_t> CountDependents(native::Handle node) const;

  // Calls `launch`, and asks the loops to stop if it is still running after `timeout`. If one did
  // stop, that is a failure with the reason kLaunchTimeout, the node, and its passes.
  absl::Status Watch(absl::Duration timeout, absl::FunctionRef<absl::Status()> launch);
  // Of the launch that was last watched.
  void AddLoops(v1::LaunchResult& result) const;

 private:
  class Alarm;

  // The memory for the loops of one part.
  struct Block {
    size_t loops = 0;
    std::unique_ptr<DeviceMemory> states;
    std::unique_ptr<DeviceMemory> news;
  };

  struct Loop {
    std::string name;
    uint64_t max_passes = 0;
    native::Handle state = 0;
    builtin::LoopNews* news = nullptr;
    native::Handle condition = 0;
    native::Handle body = 0;
    native::Handle entry = 0;
  };

  absl::StatusOr<native::Handle> AddGuard(const char* function, const Loop& loop,
                                          native::Handle body,
                                          absl::Span<const native::Dependency> dependencies);
  // On another thread, during a launch.
  void AskToStop();
  absl::Status Stopped() const;

  Inventory& inventory_;
  DeviceGraph& graph_;
  std::vector<Block> blocks_;
  bool asked_to_stop_ = false;
  // In order of building, so an outer one comes first. Those that are only reserved come last.
  std::vector<Loop> loops_;
  absl::flat_hash_map<native::Handle, size_t> index_of_loop_;
  // For each guard, the loop that it stands before. 0 if it ends a pass.
  absl::flat_hash_map<native::Handle, native::Handle> guards_;
  absl::flat_hash_set<native::Handle> last_in_pass_;
  absl::flat_hash_map<native::Handle, uint64_t> hidden_edges_;  // by body
};

}  // namespace gpugraph
