// The memory that a graph can reach: what its nodes and its modules' variables point into, what
// that points into, and so on. Any eight bytes that look like a pointer count as one.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "client/recorder/collector/capsule/obstacles.h"
#include "client/recorder/ring/hold_line.h"

namespace gpugraph::recorder {

struct ProgramRegion {
  uint64_t size() const { return end - begin; }

  uint64_t begin = 0;
  uint64_t end = 0;
  v1::MemoryKind memory = v1::MEMORY_KIND_DEVICE;
  SiteId site = 0;
  std::string variable;
  uint32_t module = 0;
  // Whether the driver knows nothing of it.
  bool pageable = false;
  bool of_other_process = false;

  bool reached = false;
  // The node from which it was, if any.
  std::optional<uint32_t> root;
  // Whether a pointer that cannot be replaced leads to it.
  bool stays = false;
};

class ReachableMemory {
 public:
  ReachableMemory(const RecordedGraph& graph, const AddressSpace& allocations,
                  const std::vector<AddressRange>& shared, HoldLine& line, Obstacles& obstacles);

  // These two come first. With `everything`, all of the device's memory counts as reached.
  void AddVariable(const FindCode::Variable& variable, uint32_t module);
  void FollowNodes(bool everything);

  // The next that has been reached, or null. Its address stays the same.
  const ProgramRegion* TakeNext();
  // Any thread may look through some of a region's bytes, and this one then follows what was found.
  std::vector<uint64_t> PointedTo(absl::string_view bytes) const;
  void Follow(const std::vector<uint64_t>& begins, const ProgramRegion& from);

  // What a replay should be told of.
  std::vector<std::string> Doubts() const;

 private:
  // Also for the address just past its end, if no other holds that.
  const ProgramRegion* Find(uint64_t address) const;
  // Unless it overlaps another.
  void Add(const ProgramRegion& region);
  void AddPageable(AddressRange range);
  void AskDriver(uint64_t address);
  void FollowKernel(uint32_t node, const native::Kernel& kernel);
  void FollowOperand(uint32_t node, uint64_t address);
  void Reach(uint64_t begin, std::optional<uint32_t> root, bool stays);

  const RecordedGraph& graph_;
  HoldLine& line_;
  Obstacles& obstacles_;
  std::map<uint64_t, ProgramRegion> regions_;
  absl::flat_hash_set<uint64_t> asked_;
  std::deque<const ProgramRegion*> waiting_;
};

}  // namespace gpugraph::recorder
