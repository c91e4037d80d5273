// Addresses become numbered regions, so that a recording holds none.
#pragma once

#include <functional>
#include <vector>

#include "core/recording/history/address_space.h"
#include "core/recording/history/places.h"
#include "core/model/allocations.h"

namespace gpugraph::recorder {

// Each of the program's allocations is a region. So is each alloc node's memory, and each stretch
// of other memory that nodes are known to touch, such as a module's variable.
class RegionNames {
 public:
  // `buffer` stays valid as long as the snapshot.
  using Placed = std::function<void(const v1::SnapshotBuffer& buffer, uint64_t offset)>;

  // `placed` is called by Finish, unless it is a word of an argument that lies in no region.
  void Place(const AddressUse& use, uint64_t size, AllocationPtr region, Placed placed);
  // The snapshot has its nodes and edges by now, as graph memory is reused along them.
  void Finish(Places& places, v1::Snapshot& snapshot);

 private:
  struct Wanted {
    AddressUse use;
    uint64_t size = 0;
    AllocationPtr region;
    Placed placed;
  };

  std::vector<Wanted> wanted_;
};

}  // namespace gpugraph::recorder
