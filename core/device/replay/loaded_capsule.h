// A capsule on a device. Once it is whole, the inventory has its modules and buffers, and its plan
// can be built like any other.
#pragma once

#include <optional>

#include "core/capsule/pieces.h"
#include "core/device/replay/start_memory.h"
#include "gpugraph/v1/capsule_service.pb.h"

namespace gpugraph::capsule {

// After a failure of any of the first three calls, discard it.
class LoadedCapsule {
 public:
  // The index has passed CheckCapsule.
  LoadedCapsule(Inventory& inventory, v1::Capsule index)
      : inventory_(inventory), index_(std::move(index)), memory_(inventory.device(), index_) {}
  LoadedCapsule(const LoadedCapsule&) = delete;
  LoadedCapsule& operator=(const LoadedCapsule&) = delete;
  // No graph may use it by then.
  ~LoadedCapsule();

  absl::Status Begin() { return memory_.Allocate(); }
  // The next bytes of its pieces, cut anywhere.
  absl::Status Add(absl::string_view data);
  absl::Status Finish();

  absl::Status Reset() { return memory_.Reset(*surveyor_); }
  absl::StatusOr<std::vector<uint64_t>> Checksums() { return memory_.Checksums(*surveyor_); }
  // Holds its memory against the program's after the launch.
  absl::Status Compare(v1::ReplayCapsuleResponse& verdict);

  Inventory& inventory() { return inventory_; }
  const v1::Capsule& index() const { return index_; }
  const std::shared_ptr<v1::Snapshot>& plan() const { return plan_; }
  const StartMemory& memory() const { return memory_; }
  Surveyor& surveyor() { return *surveyor_; }

 private:
  struct Module {
    std::vector<std::string> frames;
    // The kernels that nodes call.
    v1::Module described;
    LoadedModule loaded;
  };

  absl::Status AddPiece(std::string frame);
  void StartOnCode();
  absl::Status LoadCode();
  void FitArguments();

  Inventory& inventory_;
  v1::Capsule index_;
  PieceSplitter splitter_;
  // Those that have begun to come.
  std::vector<Module> modules_;
  uint64_t code_bytes_to_come_ = 0;
  StartMemory memory_;
  std::optional<Surveyor> surveyor_;
  std::shared_ptr<v1::Snapshot> plan_;
  // Code loads while memory comes.
  std::shared_future<absl::Status> code_;
};

}  // namespace gpugraph::capsule
