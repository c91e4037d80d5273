#include "core/model/regions.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/model/footprint.h"

namespace gpugraph {
namespace {

bool IsArray(const AddressUse& use) { return use.memory == v1::MEMORY_KIND_ARRAY; }

// What a copy or memset touches. Before its region is known, offsets count from its address.
v1::Access OperandAccess(const AddressUse& use, const v1::SnapshotNode& node) {
  if (use.role == AddressUse::kMemset) return MemsetAccess(node.memset());
  const v1::MemcpyParameters& copy = node.memcpy();
  return use.role == AddressUse::kSource
             ? CopyAccess(copy.source(), copy.extent(), v1::ACCESS_MODE_READ)
             : CopyAccess(copy.destination(), copy.extent(), v1::ACCESS_MODE_WRITE);
}

uint64_t ReachOf(const AddressUse& use, const v1::SnapshotNode& node) {
  if (use.role >= AddressUse::kArgument || IsArray(use)) return use.size;
  return node.has_allocation() ? node.allocation().size_bytes()
                               : Footprint(OperandAccess(use, node)).end();
}

void SetAllocation(const v1::SnapshotBuffer& buffer, uint64_t known_bytes, v1::SnapshotNode& node) {
  node.mutable_allocation()->set_buffer(buffer.name());
  node.mutable_allocation()->set_size_bytes(buffer.size_bytes());
  v1::Access& access = *node.add_accesses();
  access.set_resource(v1::RESOURCE_BUFFER);
  access.set_name(buffer.name());
  access.set_mode(node.kind() == v1::NODE_KIND_ALLOC ? v1::ACCESS_MODE_ALLOCATE
                                                     : v1::ACCESS_MODE_FREE);
  access.set_width_bytes(known_bytes);
}

void SetOperand(const AddressUse& use, const Placement& place, v1::SnapshotNode& node) {
  v1::MemoryRef& memory = MutableOperandOf(use.role, node);
  memory.set_buffer(place.buffer->name());
  memory.set_offset(place.offset);
  // An array's shape is not known, so neither are the bytes touched in one.
  if (!IsArray(use)) *node.add_accesses() = OperandAccess(use, node);
}

v1::SnapshotBuffer* AddRegion(const AddressUse& owner, v1::Snapshot& snapshot) {
  v1::SnapshotBuffer* buffer = snapshot.add_buffers();
  if (owner.region != nullptr) *buffer = owner.region->buffer;
  if (owner.role == AddressUse::kAlloc) {
    buffer->set_memory(v1::MEMORY_KIND_GRAPH);
    buffer->set_size_bytes(snapshot.nodes(owner.node).allocation().size_bytes());
  }
  buffer->set_name(absl::StrCat("region", snapshot.buffers_size()));
  return buffer;
}

}  // namespace

std::vector<Placement> AssignRegions(absl::Span<const AddressUse> uses, v1::Snapshot& snapshot) {
  std::vector<Placement> places(uses.size());
  std::vector<uint64_t> ends(uses.size());
  for (uint32_t index = 0; index < uses.size(); ++index) {
    const AddressUse& use = uses[index];
    places[index].size = std::max<uint64_t>(ReachOf(use, snapshot.nodes(use.node)), 1);
    ends[index] = SaturatingAdd(use.address, places[index].size);
  }
  const std::vector<uint32_t> owners = FindOwners(uses, ends, snapshot);

  // By their known region, or else their owner.
  absl::flat_hash_map<const void*, v1::SnapshotBuffer*> buffers;
  for (uint32_t index = 0; index < uses.size(); ++index) {
    const AddressUse& use = uses[index];
    const bool known = use.region != nullptr;
    if (!known && owners[index] == kNoAllocation) continue;
    const AddressUse& owner = known ? use : uses[owners[index]];
    v1::SnapshotBuffer*& buffer = buffers[known ? static_cast<const void*>(use.region) : &owner];
    if (buffer == nullptr) buffer = AddRegion(owner, snapshot);
    if (buffer->memory() == v1::MEMORY_KIND_UNSPECIFIED) buffer->set_memory(use.memory);
    places[index].buffer = buffer;
    places[index].offset = use.address - (known ? use.region->base : owner.address);
    if (use.role >= AddressUse::kArgument) continue;

    v1::SnapshotNode& node = *snapshot.mutable_nodes(use.node);
    if (node.has_allocation()) {
      SetAllocation(*buffer, ends[owners[index]] - owner.address, node);
    } else {
      SetOperand(use, places[index], node);
    }
    if (node.accesses_size() == (node.has_memcpy() ? 2 : 1)) {
      node.set_access_source(v1::ACCESS_SOURCE_DECLARED);
    }
  }
  return places;
}

const v1::MemoryRef& OperandOf(AddressUse::Role role, const v1::SnapshotNode& node) {
  if (role == AddressUse::kMemset) return node.memset().memory();
  return (role == AddressUse::kSource ? node.memcpy().source() : node.memcpy().destination())
      .memory();
}

v1::MemoryRef& MutableOperandOf(AddressUse::Role role, v1::SnapshotNode& node) {
  if (role == AddressUse::kMemset) return *node.mutable_memset()->mutable_memory();
  v1::MemcpyParameters& copy = *node.mutable_memcpy();
  return *(role == AddressUse::kSource ? copy.mutable_source() : copy.mutable_destination())
              ->mutable_memory();
}

}  // namespace gpugraph
