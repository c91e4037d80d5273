// What the probe keeps about each executable instance, for the modes that act on its launches.
#pragma once

#include <memory>
#include <vector>

#include "client/recorder/probe/modes/depth.h"
#include "client/recorder/probe/modes/markers.h"
#include "core/device/cuda/driver/instance_numbers.h"
#include "core/recording/journal/events.h"

namespace gpugraph::recorder {

// CUDA lets only one thread at a time use an instance, and so its state.
struct InstanceState {
  SiteId site = 0;
  size_t nodes = 0;
  uint64_t threads = 0;
  std::vector<AddressRange> pinned_sources;

  // For markers.
  std::optional<uint32_t> row;
  absl::flat_hash_map<Handle, MarkerStart> child_starts;

  // For timing.
  std::vector<cuda::NumberedNode> numbered;
  uint64_t launches = 0;
  uint32_t launches_to_time = 0;

  // For a capsule.
  uint64_t launches_seen = 0;

  // For metering. `launched` and `measured` are of its present revision.
  DepthHold depth_hold;
  bool launched = false;
  bool measured = false;
  uint32_t measured_revisions = 0;
  uint64_t spent = 0;
  size_t grids_digest = 0;
};

// Bring a state up to date with a new node, or with all of them.
void NoteSource(const Work& work, InstanceState& state);
void NoteNodes(const GraphCopy& copy, InstanceState& state);

// Null if it was made before the probe started, or has gone.
std::shared_ptr<InstanceState> StateOf(Handle instance);
bool AnyInstanceWasMade();

}  // namespace gpugraph::recorder
