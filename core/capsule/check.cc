#include "core/capsule/check.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "core/base/capsule_file.h"
#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/capsule/plan.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"
#include "core/model/footprint.h"
#include "core/model/structure.h"
#include "core/plan/lower/builtins.h"

namespace gpugraph::capsule {
namespace {

constexpr uint64_t kAddressLimit = uint64_t{1} << 57;

absl::Status Require(bool holds, absl::string_view otherwise) {
  return holds ? absl::OkStatus() : Invalid(otherwise);
}

class IndexChecker {
 public:
  explicit IndexChecker(const v1::Capsule& capsule) : capsule_(capsule) {}

  absl::Status Check() {
    const v1::Snapshot& snapshot = capsule_.snapshot();
    v1::SavedSnapshot saved;
    saved.set_gpugraph_snapshot_version(kSavedSnapshotVersion);
    *saved.mutable_snapshot() = snapshot;
    GG_RETURN_IF_ERROR(CheckSavedSnapshot(saved));
    GG_RETURN_IF_ERROR(CheckRegions());
    GG_RETURN_IF_ERROR(CheckBuffers());
    for (const v1::CapsuleBlock& block : capsule_.blocks()) {
      GG_RETURN_IF_ERROR(
          CheckWithin(block.buffer(), SaturatingAdd(block.offset(), block.size_bytes())));
    }
    for (const v1::Condition& one : snapshot.conditions()) conditions_.insert(one.name());
    for (const auto& [name, handle] : capsule_.condition_handles()) {
      GG_RETURN_IF_ERROR(CheckCondition(name));
    }
    GG_RETURN_IF_ERROR(Require(capsule_.nodes_size() == snapshot.nodes_size(),
                               "Its nodes are not those of its snapshot."));
    for (int i = 0; i < snapshot.nodes_size(); ++i) {
      const absl::Status status = CheckNode(snapshot.nodes(i), capsule_.nodes(i));
      if (!status.ok()) return Invalid(Quote(snapshot.nodes(i).name()), ": ", status.message());
    }
    const Structure structure(snapshot);
    for (uint32_t scope = 0; scope < structure.scopes().size(); ++scope) {
      GG_RETURN_IF_ERROR(
          Require(structure.Order(scope).size() == structure.scopes()[scope].nodes.size(),
                  "Its edges form a cycle."));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status CheckModule(uint32_t index) const {
    return Require(std::cmp_less(index, capsule_.modules_size()), "It names a missing module.");
  }

  absl::Status CheckCondition(const std::string& name) const {
    return Require(conditions_.contains(name), "It names a missing condition.");
  }

  absl::Status CheckWithin(const std::string& buffer, uint64_t end) const {
    const auto found = buffers_.find(buffer);
    return Require(found != buffers_.end() && end <= found->second->size_bytes(),
                   "It names bytes outside its memory.");
  }

  absl::Status CheckRegions() {
    std::vector<ByteRange> ranges;
    for (const v1::CapsuleRegion& region : capsule_.regions()) {
      const bool on_device = region.memory() == v1::MEMORY_KIND_DEVICE;
      GG_RETURN_IF_ERROR(Require(
          regions_.try_emplace(region.name(), &region).second && region.size_bytes() > 0 &&
              region.size_bytes() <= kMaxBufferBytes && region.address() < kAddressLimit &&
              region.address() != 0 && !region.name().empty() &&
              std::ranges::all_of(region.name(), absl::ascii_isalnum) &&
              (on_device || (region.memory() == v1::MEMORY_KIND_HOST && region.variable().empty())),
          "A region has no valid name, size, address or kind."));
      if (!region.variable().empty()) GG_RETURN_IF_ERROR(CheckModule(region.module()));
      ranges.push_back({region.address(), region.address() + region.size_bytes()});
    }
    std::ranges::sort(ranges, {}, &ByteRange::begin);
    const auto overlap = [](ByteRange first, ByteRange next) { return first.end > next.begin; };
    return Require(std::ranges::adjacent_find(ranges, overlap) == ranges.end(),
                   "Two regions overlap.");
  }

  absl::Status CheckBuffers() {
    for (const v1::SnapshotBuffer& buffer : capsule_.snapshot().buffers()) {
      const auto region = regions_.find(buffer.name());
      const bool sound =
          region == regions_.end()
              ? buffer.memory() == v1::MEMORY_KIND_GRAPH && buffer.size_bytes() > 0 &&
                    buffer.size_bytes() <= kMaxBufferBytes && !buffer.name().empty() &&
                    std::ranges::all_of(buffer.name(), absl::ascii_isalnum)
              : buffer.memory() == region->second->memory() &&
                    buffer.size_bytes() == region->second->size_bytes();
      GG_RETURN_IF_ERROR(Require(sound && buffers_.try_emplace(buffer.name(), &buffer).second,
                                 "A buffer of its snapshot is none of its regions."));
      if (buffer.memory() == v1::MEMORY_KIND_GRAPH) unallocated_.insert(buffer.name());
    }
    for (const v1::SnapshotNode& node : capsule_.snapshot().nodes()) {
      if (node.kind() != v1::NODE_KIND_ALLOC) continue;
      const v1::AllocationParameters& made = node.allocation();
      GG_RETURN_IF_ERROR(Require(unallocated_.erase(made.buffer()) != 0 &&
                                     made.size_bytes() == buffers_[made.buffer()]->size_bytes(),
                                 "An alloc node has no memory of its own."));
    }
    return Require(unallocated_.empty(), "It has graph memory that no node allocates.");
  }

  absl::Status CheckAccess(const v1::Access& access) const {
    return CheckWithin(access.name(), Footprint(access).end());
  }

  absl::Status CheckNode(const v1::SnapshotNode& node, const v1::CapsuleNode& more) const {
    for (const uint32_t block : more.blocks()) {
      GG_RETURN_IF_ERROR(
          Require(std::cmp_less(block, capsule_.blocks_size()), "It names a missing block."));
    }
    for (const v1::Access& access : DeclaredAccesses(node)) {
      GG_RETURN_IF_ERROR(Require(access.width_bytes() > 0, "It moves no byte."));
      GG_RETURN_IF_ERROR(CheckAccess(access));
    }
    for (const v1::ArgumentValue& argument : node.kernel().args()) {
      for (const v1::InnerPointer& pointer : PointersIn(argument)) {
        GG_RETURN_IF_ERROR(CheckWithin(pointer.memory().buffer(), pointer.memory().offset()));
      }
    }
    switch (node.kind()) {
      case v1::NODE_KIND_KERNEL:
        return node.kernel().built_in() ? CheckBuiltin(node.kernel())
                                        : CheckKernel(node.kernel(), more);
      case v1::NODE_KIND_FREE:
        GG_RETURN_IF_ERROR(CheckWithin(node.allocation().buffer(), 0));
        return Require(!regions_.contains(node.allocation().buffer()), "It frees a region.");
      case v1::NODE_KIND_CHILD:
        return Require(node.bodies_size() == 1, "A child has one body.");
      case v1::NODE_KIND_CONDITIONAL: {
        const v1::ConditionalType type = node.conditional().type();
        const int most = type == v1::CONDITIONAL_TYPE_SWITCH  ? kMaxBodies
                         : type == v1::CONDITIONAL_TYPE_IF    ? 2
                         : type == v1::CONDITIONAL_TYPE_WHILE ? 1
                                                              : 0;
        GG_RETURN_IF_ERROR(Require(!node.bodies().empty() && node.bodies_size() <= most,
                                   "Its bodies do not fit its type."));
        return CheckCondition(node.conditional().condition());
      }
      default:
        return Require(
            node.kind() != v1::NODE_KIND_HOST && node.kind() != v1::NODE_KIND_UNSPECIFIED,
            "No capsule has a node of its kind.");
    }
  }

  absl::Status CheckKernel(const v1::KernelParameters& kernel, const v1::CapsuleNode& more) const {
    GG_RETURN_IF_ERROR(CheckModule(more.module()));
    return Require(kernel.args_size() == more.arguments_size(),
                   "Its arguments are not those of its snapshot.");
  }

  // It takes its type and its count from its first range.
  absl::Status CheckBuiltin(const v1::KernelParameters& kernel) const {
    const Builtin* builtin = FindBuiltin(kernel.function());
    GG_RETURN_IF_ERROR(Require(builtin != nullptr && kernel.module().empty() &&
                                   kernel.symbol().empty() &&
                                   std::cmp_equal(builtin->parameters.size(), kernel.args_size()),
                               "It is no built-in kernel."));
    uint64_t element = 0;
    uint64_t range = 0;
    for (int i = 0; const v1::ArgumentValue& argument : kernel.args()) {
      const BuiltinRole role = builtin->parameters[i++].role;
      if (role == BuiltinRole::kCondition) {
        GG_RETURN_IF_ERROR(Require(argument.has_condition(), "It lacks a condition."));
        GG_RETURN_IF_ERROR(CheckCondition(argument.condition()));
        continue;
      }
      if (role == BuiltinRole::kValue || role == BuiltinRole::kMicroseconds) {
        GG_RETURN_IF_ERROR(ConvertScalar(argument.scalar(), argument.scalar().type()).status());
        continue;
      }
      const v1::MemoryRef& memory = argument.memory();
      GG_RETURN_IF_ERROR(
          CheckWithin(memory.buffer(), SaturatingAdd(memory.offset(), argument.range_bytes())));
      if (range == 0) {
        element = SizeOf(buffers_.at(memory.buffer())->type());
        range = argument.range_bytes();
      }
      GG_RETURN_IF_ERROR(
          Require(element != 0 && range >= element && memory.offset() % element == 0 &&
                      argument.range_bytes() >= (role == BuiltinRole::kResult ? element : range),
                  "Its ranges do not fit each other."));
    }
    return absl::OkStatus();
  }

  const v1::Capsule& capsule_;
  absl::flat_hash_map<std::string, const v1::CapsuleRegion*> regions_;
  absl::flat_hash_map<std::string, const v1::SnapshotBuffer*> buffers_;
  absl::flat_hash_set<std::string> unallocated_;
  absl::flat_hash_set<std::string> conditions_;
};

}  // namespace

absl::Status CheckCapsule(const v1::Capsule& capsule) {
  GG_RETURN_IF_ERROR(CheckCapsuleVersion(capsule.gpugraph_capsule_version()));
  const absl::Status status = IndexChecker(capsule).Check();
  return status.ok() ? status : Invalid("The capsule is not valid. ", status.message());
}

absl::Status CheckFits(const v1::Capsule& capsule, const v1::Device& device) {
  const v1::Version& has = device.capabilities().compute_capability();
  for (const v1::CapsuleModule& module : capsule.modules()) {
    const uint32_t major = module.architecture() / 10;
    const uint32_t minor = module.architecture() % 10;
    const bool gpu = device.kind() == v1::DEVICE_KIND_CUDA;
    if (gpu && major == has.major() && minor <= has.minor()) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        "The capsule's kernels are machine code for compute capability ", major, ".", minor,
        ", from ", Quote(capsule.snapshot().info().device().name()), ". ",
        gpu ? absl::StrCat(device.id(), " has ", has.major(), ".", has.minor(), ", and")
            : "The cpu device",
        " cannot run them."));
  }
  const uint64_t total = device.capabilities().total_memory_bytes();
  if (MemoryBytes(capsule) <= total) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("The capsule needs ", ByteSize(MemoryBytes(capsule)), " of memory, and ",
                   device.id(), " has only ", ByteSize(total), "."));
}

uint64_t MemoryBytes(const v1::Capsule& capsule) {
  uint64_t bytes = 0;
  for (const auto& region : capsule.regions()) bytes = SaturatingAdd(bytes, region.size_bytes());
  return bytes;
}

uint64_t CodeBytes(const v1::Capsule& capsule) {
  uint64_t bytes = 0;
  for (const auto& module : capsule.modules()) bytes = SaturatingAdd(bytes, module.size_bytes());
  return bytes;
}

}  // namespace gpugraph::capsule
