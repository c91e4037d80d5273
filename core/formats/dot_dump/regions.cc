#include "core/formats/dot_dump/regions.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/formats/dot_dump/allocations.h"
#include "core/graph/footprint.h"

namespace gpugraph::dump {
namespace {

bool IsArray(const AddressUse& use) { return use.memory == v1::MEMORY_KIND_ARRAY; }

// What a copy or memset touches. Before its region is known, offsets count from its address.
v1::Access AccessOf(const AddressUse& use, const v1::SnapshotNode& node) {
  if (use.role == AddressUse::kMemset) return MemsetAccess(node.memset());
  const v1::MemcpyParameters& copy = node.memcpy();
  return use.role == AddressUse::kSource
             ? CopyAccess(copy.source(), copy.extent(), v1::ACCESS_MODE_READ)
             : CopyAccess(copy.destination(), copy.extent(), v1::ACCESS_MODE_WRITE);
}

v1::MemoryRef& MemoryOf(const AddressUse& use, v1::SnapshotNode& node) {
  if (use.role == AddressUse::kMemset) return *node.mutable_memset()->mutable_memory();
  v1::MemcpyParameters& copy = *node.mutable_memcpy();
  return *(use.role == AddressUse::kSource ? copy.mutable_source() : copy.mutable_destination())
              ->mutable_memory();
}

uint64_t EndOf(const AddressUse& use, const v1::SnapshotNode& node) {
  uint64_t size = node.allocation().size_bytes();
  if (!node.has_allocation() && !IsArray(use)) size = Footprint(AccessOf(use, node)).end();
  return SaturatingAdd(use.address, std::max<uint64_t>(size, 1));
}

// Makes the lowest of each set of overlapping uses the owner of them all, and extends its end.
void MergeOverlaps(absl::Span<const AddressUse> uses, std::vector<uint32_t>& owners,
                   std::vector<uint64_t>& ends) {
  std::vector<std::tuple<bool, uint64_t, uint32_t>> sorted;
  for (uint32_t use = 0; use < uses.size(); ++use) {
    if (owners[use] == kNoAllocation)
      sorted.emplace_back(IsArray(uses[use]), uses[use].address, use);
  }
  std::ranges::sort(sorted);
  uint32_t owner = kNoAllocation;
  for (const auto& [is_array, address, use] : sorted) {
    if (owner == kNoAllocation || address >= ends[owner] || is_array != IsArray(uses[owner])) {
      owner = use;
    }
    owners[use] = owner;
    ends[owner] = std::max(ends[owner], ends[use]);
  }
}

void PlaceAllocation(const v1::SnapshotBuffer& buffer, uint64_t known_bytes,
                     v1::SnapshotNode& node) {
  node.mutable_allocation()->set_buffer(buffer.name());
  node.mutable_allocation()->set_size_bytes(buffer.size_bytes());
  v1::Access& access = *node.add_accesses();
  access.set_resource(v1::RESOURCE_BUFFER);
  access.set_name(buffer.name());
  access.set_mode(node.kind() == v1::NODE_KIND_ALLOC ? v1::ACCESS_MODE_ALLOCATE
                                                     : v1::ACCESS_MODE_FREE);
  access.set_width_bytes(known_bytes);
}

}  // namespace

void AssignRegions(absl::Span<const AddressUse> uses, v1::Snapshot& snapshot) {
  std::vector<uint64_t> ends;
  ends.reserve(uses.size());
  for (const AddressUse& use : uses) ends.push_back(EndOf(use, snapshot.nodes(use.node)));
  // For each use, the use whose address its region starts at.
  std::vector<uint32_t> owners = FindAllocations(uses, ends, snapshot);
  MergeOverlaps(uses, owners, ends);

  std::vector<v1::SnapshotBuffer*> buffers(uses.size());
  for (uint32_t index = 0; index < uses.size(); ++index) {
    const AddressUse& use = uses[index];
    const AddressUse& owner = uses[owners[index]];
    v1::SnapshotBuffer*& buffer = buffers[owners[index]];
    if (buffer == nullptr) {
      buffer = snapshot.add_buffers();
      buffer->set_name(absl::StrCat("region", snapshot.buffers_size()));
      if (owner.role == AddressUse::kAlloc) {
        buffer->set_memory(v1::MEMORY_KIND_GRAPH);
        buffer->set_size_bytes(snapshot.nodes(owner.node).allocation().size_bytes());
      }
    }
    if (buffer->memory() == v1::MEMORY_KIND_UNSPECIFIED) buffer->set_memory(use.memory);

    v1::SnapshotNode& node = *snapshot.mutable_nodes(use.node);
    if (node.has_allocation()) {
      PlaceAllocation(*buffer, ends[owners[index]] - owner.address, node);
    } else {
      v1::MemoryRef& memory = MemoryOf(use, node);
      memory.set_buffer(buffer->name());
      memory.set_offset(use.address - owner.address);
      // A dump does not give an array's shape, so the bytes touched in one are not known.
      if (!IsArray(use)) *node.add_accesses() = AccessOf(use, node);
    }
    if (node.accesses_size() == (node.has_memcpy() ? 2 : 1)) {
      node.set_access_source(v1::ACCESS_SOURCE_DECLARED);
    }
  }
}

}  // namespace gpugraph::dump
