// A capsule's memory cut into cells, so that each operand of each node is a run of them, and the
// checksum of each. Those tell what a step has changed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/capsule/types.h"
#include "core/device/replay/loaded_capsule.h"

namespace gpugraph::capsule {

using CellList = std::vector<uint32_t>;

// The memory behind one of a node's pointers.
struct Reach {
  static constexpr int kNoBlock = -1;

  // Without its type.
  v1::Operand operand;
  TypeHint hint;
  // In the capsule's index.
  int block = kNoBlock;
  uint32_t first_cell = 0;
  uint32_t end_cell = 0;
};

class Cells {
 public:
  // It resets the capsule, and zeroes the buffers that stand in for its graph memory.
  static absl::StatusOr<Cells> AtStart(LoadedCapsule& capsule);

  uint32_t size() const { return cells_.size(); }
  // What a shadow of them all takes.
  uint64_t shadow_bytes() const { return shadow_bytes_; }
  void SetShadow(native::Handle address) { shadow_ = address; }

  // Those of one address are one.
  const std::vector<Reach>& ReachesOf(uint32_t node) const { return reaches_[node]; }
  CellList CellsOf(const Reach& reach) const;
  CellList CellsOf(const v1::CapsuleBlock& block) const;
  // The node's own, each with its share of `changed`, and one more for each run of the rest.
  std::vector<std::pair<Reach, CellList>> Attribute(uint32_t node, const CellList& changed) const;

  // The cells that differ since it was last called.
  absl::StatusOr<CellList> TakeChanged();
  // Of all memory, as of then.
  uint64_t Checksum() const;

  absl::Status Run(SurveyAction action, const CellList& cells, Format format = {});
  absl::StatusOr<std::vector<Tally>> Tallies(SurveyAction action, const CellList& cells);
  // Of all of them together: in memory, or else in the shadow.
  absl::StatusOr<Tally> TallyOf(const CellList& cells, bool in_shadow = false);
  // For a change of our own.
  absl::Status Refresh(const CellList& cells);

 private:
  struct Area {
    std::string name;
    native::Handle base = 0;
    uint64_t size = 0;
    uint64_t shadow_offset = 0;
    // Where operands begin and blocks end, in order.
    std::vector<uint64_t> edges;
  };
  struct Cell {
    uint32_t area = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  explicit Cells(LoadedCapsule& capsule) : capsule_(&capsule) {}

  void AddArea(const std::string& name, native::Handle base, uint64_t size);
  std::vector<Reach> FindReaches(uint32_t node);
  void Cut();
  // The first that ends after this byte.
  uint32_t CellAt(const std::string& area, uint64_t offset) const;
  std::vector<SurveyJob> Jobs(SurveyAction action, const CellList& cells, Format format = {}) const;

  LoadedCapsule* capsule_;
  std::vector<Area> areas_;
  absl::flat_hash_map<std::string, uint32_t> area_of_name_;
  std::vector<Cell> cells_;
  std::vector<std::vector<Reach>> reaches_;
  native::Handle shadow_ = 0;
  uint64_t shadow_bytes_ = 0;
  std::vector<SurveyJob> checksum_jobs_;
  std::vector<uint64_t> checksums_;
};

// From `first` up to `end`.
CellList CellRun(uint32_t first, uint32_t end);

}  // namespace gpugraph::capsule
