#include "core/recording/regions.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/model/footprint.h"

namespace gpugraph::recorder {

void RegionNames::Place(const AddressUse& use, uint64_t size, AllocationPtr region, Placed placed) {
  wanted_.push_back({use, size, std::move(region), std::move(placed)});
}

void RegionNames::Finish(Places& places, v1::Snapshot& snapshot) {
  std::vector<AddressUse> strays;
  std::vector<uint64_t> ends;
  for (const Wanted& wanted : wanted_) {
    if (wanted.region != nullptr) continue;
    strays.push_back(wanted.use);
    ends.push_back(SaturatingAdd(wanted.use.address, std::max<uint64_t>(wanted.size, 1)));
  }
  const std::vector<uint32_t> owners = FindOwners(strays, ends, snapshot);

  absl::flat_hash_map<const void*, v1::SnapshotBuffer*> buffers;
  uint32_t stray = 0;
  for (const Wanted& wanted : wanted_) {
    const Allocation* region = wanted.region.get();
    const uint32_t owner = region == nullptr ? owners[stray++] : kNoAllocation;
    if (region == nullptr && owner == kNoAllocation) continue;
    const uint64_t base = region != nullptr ? region->made.address : strays[owner].address;
    v1::SnapshotBuffer*& buffer =
        buffers[region != nullptr ? static_cast<const void*>(region) : &strays[owner]];
    if (buffer == nullptr) {
      buffer = snapshot.add_buffers();
      buffer->set_name(absl::StrCat("region", snapshot.buffers_size()));
      buffer->set_memory(region != nullptr ? region->made.memory : strays[owner].memory);
      if (region != nullptr) {
        buffer->set_size_bytes(region->made.size);
        *buffer->mutable_location() = places.Of(region->made.site);
      } else if (strays[owner].role == AddressUse::kAlloc) {
        buffer->set_size_bytes(ends[owner] - base);
      }
    }
    // What runs on into the next mapping, or the next alloc node's memory, is not out of bounds.
    const uint64_t offset = wanted.use.address - base;
    if (SaturatingAdd(offset, wanted.size) > buffer->size_bytes()) buffer->set_size_bytes(0);
    wanted.placed(*buffer, offset);
  }
}

}  // namespace gpugraph::recorder
