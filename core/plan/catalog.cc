#include "core/plan/catalog.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"
#include "core/model/footprint.h"

namespace gpugraph {
namespace {

absl::StatusOr<uint64_t> ElementCount(const v1::BufferSpec& spec) {
  if (spec.memory() != v1::MEMORY_KIND_ARRAY) {
    if (!spec.shape().empty()) return InvalidField("shape", "Only an array has a shape.");
    if (spec.count() == 0) {
      return InvalidField("count", "The buffer ", Quote(spec.name()), " needs a count above 0.");
    }
    return spec.count();
  }
  uint64_t count = 1;
  for (const uint64_t size : spec.shape()) count = SaturatingMultiply(count, size);
  if (spec.shape().empty() || spec.shape_size() > 3 || count == 0) {
    return InvalidField("shape", "The array ", Quote(spec.name()),
                        " needs a shape of one to three sizes above 0: width, height and depth.");
  }
  if (spec.count() != 0 && spec.count() != count) {
    return InvalidField("count", "The shape of ", Quote(spec.name()), " has ",
                        Count(count, "element"), ", but its count is ", spec.count(), ".");
  }
  return count;
}

template <typename Declarations>
absl::Status CheckUniqueNames(const Declarations& declarations, absl::string_view field) {
  absl::flat_hash_set<absl::string_view> seen;
  for (int i = 0; i < declarations.size(); ++i) {
    if (seen.insert(declarations[i].name()).second) continue;
    return InField(field, i,
                   InvalidField("name", Quote(declarations[i].name()), " is declared twice."));
  }
  return absl::OkStatus();
}

absl::string_view FeatureNeeds(v1::Feature feature) {
  switch (feature) {
    case v1::FEATURE_USER_KERNELS:
      return "Modules need a GPU";
    case v1::FEATURE_SOURCE_MODULES:
      return "CUDA source needs NVRTC (libnvrtc.so.12 or later) on the server";
    case v1::FEATURE_CONDITIONAL_NODES:
      return "Conditional nodes need a driver for CUDA 12.4";
    case v1::FEATURE_ELSE_AND_SWITCH:
      return "ELSE bodies and SWITCH nodes need a driver for CUDA 12.8";
    case v1::FEATURE_MEMORY_NODES:
      return "Alloc and free nodes need memory pools and a driver for CUDA 11.4";
    case v1::FEATURE_MEMORY_NODES_IN_CHILDREN:
      return "Alloc and free nodes in a child graph need a driver for CUDA 12.9";
    case v1::FEATURE_PROGRAMMATIC_EDGES:
      return "Edges with data need compute capability 9.0 and a driver for CUDA 12.3";
    case v1::FEATURE_COOPERATIVE_LAUNCH:
      return "Cooperative launches need compute capability 6.0 and the driver's support";
    case v1::FEATURE_CLUSTERS:
      return "Clusters need compute capability 9.0";
    default:
      return "This needs a feature";
  }
}

}  // namespace

absl::StatusOr<v1::SnapshotBuffer> DescribeBuffer(const v1::BufferSpec& spec) {
  GG_RETURN_IF_ERROR_IN(CheckId(spec.name(), "buffer"), "name");
  if (spec.name().find_first_of("[]") != std::string::npos) {
    return InvalidField("name", "The buffer name ", Quote(spec.name()),
                        " holds a bracket, which would read as a range.");
  }
  if (SizeOf(spec.type()) == 0) {
    return InvalidField("type", "The buffer ", Quote(spec.name()), " needs a type, such as f32.");
  }
  if (!v1::MemoryKind_IsValid(spec.memory())) {
    return InvalidField("memory", "That kind of memory is not a known one.");
  }
  GG_ASSIGN_OR_RETURN(const uint64_t count, ElementCount(spec));
  const uint64_t size = SaturatingMultiply(count, SizeOf(spec.type()));
  if (size > kMaxBufferBytes) {
    return InvalidField("count", "The buffer ", Quote(spec.name()), " is over the limit of ",
                        ByteSize(kMaxBufferBytes), ".");
  }
  if (spec.data().size() > size) {
    return InvalidField("data", "The buffer ", Quote(spec.name()), " holds ", Count(size, "byte"),
                        ", but its data has ", Grouped(spec.data().size()), ".");
  }
  if (spec.memory() == v1::MEMORY_KIND_GRAPH && !spec.data().empty()) {
    return InvalidField("data", "Graph memory starts undefined at each alloc, so ",
                        Quote(spec.name()), " can have no data. Fill it with a node.");
  }

  v1::SnapshotBuffer buffer;
  buffer.set_name(spec.name());
  buffer.set_memory(std::max(spec.memory(), v1::MEMORY_KIND_DEVICE));
  buffer.set_type(spec.type());
  buffer.set_size_bytes(size);
  *buffer.mutable_shape() = spec.shape();
  if (!spec.shape().empty()) buffer.mutable_shape()->Resize(3, 1);
  return buffer;
}

absl::Status CheckModuleSpec(const v1::ModuleSpec& spec) {
  GG_RETURN_IF_ERROR_IN(CheckId(spec.name(), "module"), "name");
  const size_t size = spec.source().size() + spec.ptx().size() + spec.cubin().size();
  if (size == 0)
    return Invalid("The module ", Quote(spec.name()), " needs source, PTX or a cubin.");
  if (size > kMaxModuleBytes) {
    return Invalid("The module ", Quote(spec.name()), " is over the limit of ",
                   ByteSize(kMaxModuleBytes), ".");
  }
  if (!spec.has_source() && !spec.options().empty()) {
    return InvalidField("options", "Only CUDA source takes compiler options.");
  }
  return absl::OkStatus();
}

absl::Status CheckNoRepeats(const v1::GraphSpec& spec) {
  GG_RETURN_IF_ERROR(CheckUniqueNames(spec.buffers(), "buffers"));
  return CheckUniqueNames(spec.modules(), "modules");
}

absl::Status RequireFeature(const v1::Device& device, v1::Feature feature) {
  const v1::Capabilities& has = device.capabilities();
  if (std::ranges::count(has.features(), feature) != 0) return absl::OkStatus();
  if (device.kind() == v1::DEVICE_KIND_CPU) {
    return absl::FailedPreconditionError(
        "Modules need a GPU, and this context is on the cpu device, which runs only the built-in "
        "kernels.");
  }
  return absl::FailedPreconditionError(
      absl::StrCat(FeatureNeeds(feature), ". ", device.id(), " has compute capability ",
                   has.compute_capability().major(), ".", has.compute_capability().minor(),
                   " and a driver for CUDA ", device.cuda_version().major(), ".",
                   device.cuda_version().minor(), "."));
}

}  // namespace gpugraph
