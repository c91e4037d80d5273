#include "core/formats/dot_dump/regions.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/model/footprint.h"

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

}  // namespace

void AssignRegions(absl::Span<const AddressUse> uses, v1::Snapshot& snapshot) {
  std::vector<uint64_t> ends;
  ends.reserve(uses.size());
  for (const AddressUse& use : uses) ends.push_back(EndOf(use, snapshot.nodes(use.node)));
  const std::vector<uint32_t> owners = FindOwners(uses, ends, snapshot);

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
      SetAllocation(*buffer, ends[owners[index]] - owner.address, node);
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
