// The two directions between a plan's names and one device graph's addresses and handles.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "core/device/inventory.h"
#include "core/device/name_accesses.h"
#include "gpugraph/v1/launch.pb.h"

namespace gpugraph {

class Linker {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Linker(Inventory& inventory) : inventory_(inventory) {}

  const Inventory& inventory() const { return inventory_; }

  // Learns the plan's buffers, and makes its conditions in `graph`.
  absl::Status Declare(const v1::Snapshot& plan, DeviceGraph& graph);
  bool HasCondition(const std::string& name) const { return conditions_.contains(name); }
  void SetGraphMemoryAddress(const std::string& buffer, native::Handle address);

  absl::StatusOr<native::Node> Link(const v1::SnapshotNode& planned);

  // Sets the kind and parameters of `node` from what the device returned. The plan supplies only
  // what no device keeps: the arguments' types, a loop's bound, and which of several buffers that
  // take turns at one address is meant. An address or handle that has no name is left out, never
  // passed on.
  void Unlink(const native::Node& native, const v1::SnapshotNode& planned, bool expose_addresses,
              v1::SnapshotNode& node) const;

  // Where the buffers lie that this node could touch, in order of address.
  std::vector<BufferPlace> PlacesFor(const v1::SnapshotNode& planned) const;

  // When each host node last ran, by id.
  const absl::btree_map<uint32_t, std::unique_ptr<Clock::time_point>>& host_times() const {
    return host_times_;
  }

 private:
  class Names;

  struct Region {
    v1::SnapshotBuffer buffer;
    native::Handle base = 0;
  };

  absl::StatusOr<native::Node> LinkKernel(const v1::KernelParameters& planned);
  // Its bytes, in the low end of a word.
  uint64_t WordOf(const v1::ArgumentValue& argument) const;
  std::string BytesOf(const v1::ArgumentValue& argument) const;
  native::CopySide LinkSide(const v1::CopySideParameters& planned) const;
  native::Handle AddressOf(const v1::MemoryRef& memory) const;
  absl::StatusOr<native::Handle> EventOf(const std::string& name);

  Inventory& inventory_;
  absl::flat_hash_map<std::string, Region> regions_;
  absl::flat_hash_map<std::string, native::Handle> conditions_;
  absl::flat_hash_map<std::string, std::shared_ptr<DeviceObject>> events_;
  absl::flat_hash_map<native::Handle, std::string> condition_names_;
  absl::flat_hash_map<native::Handle, std::string> event_names_;
  absl::btree_map<uint32_t, std::unique_ptr<Clock::time_point>> host_times_;
};

}  // namespace gpugraph
