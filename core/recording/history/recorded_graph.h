// All that the ledger knows of one instance, or of a capture that failed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/findings/report.h"
#include "core/recording/history/bound_work.h"
#include "core/recording/history/places.h"
#include "gpugraph/v1/profile.pb.h"

namespace gpugraph::recorder {

// Work that ran once outside a capture, on memory that one of the capture's nodes names.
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
  std::vector<MissedWork> missed;
};

// An access whose offset is an address.
struct MeasuredAccess {
  AllocationPtr region;  // null outside the known allocations
  v1::Access access;
};

struct RecordedNode : MadeNode {
  // The container's index plus one, or 0.
  uint32_t parent = 0;
  uint32_t body = 0;
  // With indexes in place of handles.
  std::vector<native::Dependency> dependencies;
  bool disabled = false;
  std::vector<MeasuredAccess> measured;
  // Whether `measured` is all that it touched.
  bool measured_whole = false;
};

struct RecordedGraph {
  // As a dump's nodes are named: after what they do, and their position.
  std::string NodeName(uint32_t index) const;
  bool InGraphMemory(uint64_t address) const;
  // A finding replaces a milder one of its key. Past a limit they are only counted.
  void SetFinding(const std::string& key, v1::Finding finding);

  std::string name;
  v1::Device device;
  SiteId site = 0;
  bool capture_failed = false;
  uint64_t revision = 1;
  // Every update counts, even those that share a revision.
  uint64_t changes = 1;
  uint64_t launches = 0;
  // What `changes` was at its last launch.
  uint64_t changes_at_launch = 0;
  std::vector<RecordedNode> nodes;
  std::vector<ConditionDefault> defaults;
  // Whether its present revision has been measured.
  bool measured = false;
  v1::Timeline timeline;

  std::map<std::string, v1::Finding> findings;
  std::map<std::string, uint64_t> omitted;
  // Whether findings or measurements, and timings, have changed since it was last written.
  bool has_news = true;
  bool has_timings = false;
};

absl::flat_hash_map<Handle, uint32_t> IndexesOf(const GraphCopy& copy);

}  // namespace gpugraph::recorder
