// The program's live allocations, and what has become of those that graphs name.
#pragma once

#include <memory>
#include <optional>

#include "absl/container/btree_map.h"
#include "core/recording/journal/events.h"

namespace gpugraph::recorder {

struct Allocation {
  Allocated made;
  std::optional<SiteId> released_at;
  // Where the allocation that took its bytes afterwards was made.
  std::optional<SiteId> taken_at;

  uint64_t end() const { return made.address + made.size; }
};

// An allocation outlives its release for as long as a node holds one of these.
using AllocationPtr = std::shared_ptr<Allocation>;

// The driver's allocations, or the blocks of pools inside them.
class AddressSpace {
 public:
  void Add(const Allocated& made);
  void Release(const Released& released);
  // Null if no live allocation holds the address.
  AllocationPtr Find(uint64_t address) const;
  // The start of the first live allocation after `address`.
  uint64_t NextStart(uint64_t address) const;

  // It rises whenever something happens to an allocation that a node holds.
  uint64_t changes() const { return changes_; }

 private:
  using ByAddress = absl::btree_map<uint64_t, AllocationPtr>;

  ByAddress::iterator End(ByAddress::iterator live, SiteId site);

  ByAddress live_;
  // Released, held by a node, and not yet taken again.
  ByAddress missed_;
  size_t sweep_at_ = 0;
  uint64_t changes_ = 0;
};

struct ProgramMemory {
  AddressSpace& Of(Allocator allocator) {
    return allocator == Allocator::kDriver || allocator == Allocator::kMapping ? regions : blocks;
  }
  uint64_t changes() const { return regions.changes() + blocks.changes(); }

  AddressSpace regions;
  AddressSpace blocks;
  uint64_t last_ticket = 0;
};

}  // namespace gpugraph::recorder
