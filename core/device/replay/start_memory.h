// A capsule's regions on a device, and their packed bytes, from which they can be put back.
#pragma once

#include <deque>
#include <future>
#include <string>
#include <vector>

#include "core/device/replay/surveyor.h"
#include "gpugraph/v1/capsule.pb.h"

namespace gpugraph::capsule {

class StartMemory {
 public:
  // Both must outlive it.
  StartMemory(Device& device, const v1::Capsule& capsule) : device_(device), capsule_(capsule) {}

  // Allocates all but the variables: at their old addresses, or if those are taken, what can move
  // elsewhere.
  absl::Status Allocate();
  void SetVariable(int region, std::shared_ptr<DeviceMemory> memory);
  // The next piece. It is written on another thread, or for a variable by Settle.
  absl::Status Add(std::string frame);
  bool complete() const { return next_region_ == capsule_.regions_size(); }
  // Once it is complete and has its variables: makes sure that the device holds what was saved.
  absl::Status Settle(Surveyor& surveyor);

  absl::Status Reset(Surveyor& surveyor);
  // Of each region, as it is now.
  absl::StatusOr<std::vector<uint64_t>> Checksums(Surveyor& surveyor) const;

  const std::shared_ptr<DeviceMemory>& region(int index) const { return regions_[index]; }
  // Whether any device memory could not have its old address.
  bool moved() const { return moved_; }

 private:
  struct Piece {
    int region = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
    std::string frame;
  };

  absl::Status AllocateFixed(bool movable_too);
  absl::Status Write(const Piece& piece);
  // Until no more than `most` are under way.
  absl::Status AwaitWrites(size_t most);

  Device& device_;
  const v1::Capsule& capsule_;
  SharedMemories regions_;
  bool moved_ = false;
  std::deque<Piece> pieces_;
  int next_region_ = 0;
  uint64_t next_offset_ = 0;
  // One of each for each piece.
  std::vector<SurveyJob> jobs_;
  std::vector<uint64_t> start_checksums_;
  // Last, so that they end before what they use does.
  std::deque<std::future<absl::Status>> writes_;
};

}  // namespace gpugraph::capsule
