// All that the history knows of one instance, or of a capture that failed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/findings/report.h"
#include "core/recording/history/bound_work.h"
#include "core/recording/history/contents.h"
#include "core/recording/history/launch_effect.h"
#include "core/recording/history/places/places.h"
#include "core/recording/history/shape.h"
#include "gpugraph/v1/profile.pb.h"

namespace gpugraph::recorder {

// Work that a capture left out, on memory that one of its nodes names.
struct MissedWork {
  std::string words;
  SiteId site = 0;
  // Whether the node was captured first, so that the work was meant to follow it.
  bool follows_node = false;
  bool certain = false;
};

// A node from when it is made, which may be long before it is instantiated.
struct MadeNode {
  BoundWork work;
  SiteId site = 0;
  std::string nvtx_range;
  // When it was made and when its capture began, as Deed::serial. 0 if that is not known.
  uint64_t serial = 0;
  uint64_t capture_serial = 0;
  std::vector<MissedWork> missed;
};

// An access whose offset is an address.
struct MeasuredAccess {
  AllocationPtr region;  // null outside the known allocations
  v1::Access access;
};

struct RecordedNode : MadeNode {
  void ForgetMeasurement();

  // The container's index plus one, or 0.
  uint32_t parent = 0;
  uint32_t body = 0;
  // With indexes in place of handles.
  std::vector<native::Dependency> dependencies;
  bool disabled = false;
  // As MeasuredKernel::grid, or 0.
  uint64_t grid = 0;
  // Its latest measurement, if any, and that in the terms of a snapshot.
  std::shared_ptr<const MeasuredKernel> seen;
  std::vector<MeasuredAccess> measured;
  // Whether `measured` is all that it touched.
  bool measured_whole = false;
};

struct RecordedGraph {
  // As a dump's nodes are named: after what they do, and their position.
  std::string NodeName(uint32_t index) const;
  bool InGraphMemory(uint64_t address) const;
  // What those of its alloc nodes allocate that the node's arguments point into.
  std::vector<Allocation> GraphMemoryGivenTo(uint32_t index) const;
  // Whether the node lies in the body of a conditional.
  bool IsConditional(uint32_t index) const;
  bool MeasuredInLastLaunch() const { return measured && measured_launch == launches; }
  // A finding replaces a milder one of its key. Past a limit they are only counted.
  void SetFinding(const std::string& key, v1::Finding finding);
  // Whether it has one of that key that is at least as grave.
  bool HasFinding(const std::string& key, v1::Severity severity) const;
  // Only the first reason for a code is kept.
  void Skip(Code code, const std::string& reason);

  // From 1. Unlike a handle, it is never used again.
  uint64_t id = 0;
  std::string name;
  v1::Device device;
  SiteId site = 0;
  bool capture_failed = false;
  // CUgraphInstantiate_flags.
  uint64_t flags = 0;
  bool leaves_trail = false;
  uint64_t revision = 1;
  // Whether single nodes are being set, which counts as one revision until the next launch.
  bool being_set = false;
  // Every update counts, even those that share a revision.
  uint64_t changes = 1;
  uint64_t launches = 0;
  // Those that the host had seen to end when the next began.
  uint64_t finished_launches = 0;
  // What `changes` was at its last launch.
  uint64_t changes_at_launch = 0;
  std::shared_ptr<const Deed> last_launch;
  std::vector<RecordedNode> nodes;
  // These two are as of its instantiation, or its last update from a whole graph.
  Shape shape;
  // The time of that call, and of the captures before it.
  uint64_t making_nanos = 0;
  std::vector<ConditionDefault> defaults;
  // The nodes' indexes, in PairingOrder.
  std::vector<uint32_t> ranked;
  std::vector<uint32_t> alloc_nodes;
  // By the handles of the graph that it was made from, and of the last that updated it.
  absl::flat_hash_map<Handle, uint32_t> first_indexes;
  absl::flat_hash_map<Handle, uint32_t> latest_indexes;
  // Whether its present revision has been measured.
  bool measured = false;
  uint64_t measured_launch = 0;
  // One that did not come before its launch, or 0.
  uint64_t awaited_measurement = 0;
  // See History::EffectOfLaunch.
  std::optional<LaunchEffect> effect;
  v1::Timeline timeline;
  // Of profiles on demand: the launches that the latest still lacks, and how many are complete.
  uint32_t launches_to_time = 0;
  uint64_t profile_count = 0;

  std::map<std::string, v1::Finding> findings;
  std::map<std::string, uint64_t> omitted;
  // What a diagnosis could not judge, by its code.
  std::map<std::string, std::string> skipped;
  // Whether findings or measurements, and timings, have changed since it was last written.
  bool has_news = true;
  bool has_timings = false;
};

absl::flat_hash_map<Handle, uint32_t> IndexesOf(const GraphCopy& copy);

}  // namespace gpugraph::recorder
