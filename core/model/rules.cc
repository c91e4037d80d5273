#include "core/model/rules.h"

#include "absl/strings/str_cat.h"
#include "core/base/data_type.h"
#include "core/base/text.h"
#include "core/model/describe.h"
#include "core/model/footprint.h"

namespace gpugraph {
namespace {

// Larger clusters are not portable, and need an opt-in for each kernel.
constexpr uint64_t kMaxClusterBlocks = 8;

uint64_t Volume(const v1::Dim3& size) {
  return SaturatingMultiply(uint64_t{size.x()} * size.y(), size.z());
}

bool Exceeds(const v1::Dim3& size, const v1::Dim3& limit) {
  return size.x() > limit.x() || size.y() > limit.y() || size.z() > limit.z();
}

void SetDim(uint32_t x, uint32_t y, uint32_t z, v1::Dim3& size) {
  size.set_x(x);
  size.set_y(y);
  size.set_z(z);
}

std::optional<std::string> ClusterProblem(const v1::SnapshotNode& node) {
  const v1::Dim3& grid = node.kernel().grid();
  const v1::Dim3& cluster = node.kernel().attributes().cluster();
  if (Volume(cluster) == 0) return std::nullopt;
  if (node.kernel().built_in() && Volume(cluster) > kMaxClusterBlocks) {
    return absl::StrCat(Quote(node.name()), " has clusters of ", Count(Volume(cluster), "block"),
                        ". Use at most ", kMaxClusterBlocks, ".");
  }
  if (grid.x() % cluster.x() != 0 || grid.y() % cluster.y() != 0 || grid.z() % cluster.z() != 0) {
    return absl::StrCat(Quote(node.name()), " has a grid of ", DimText(grid), " and clusters of ",
                        DimText(cluster), ". Make the grid a multiple of the cluster.");
  }
  return std::nullopt;
}

}  // namespace

const v1::Capabilities& CommonCapabilities() {
  static const v1::Capabilities* const kCommon = [] {
    auto* common = new v1::Capabilities;
    common->set_max_threads_per_block(1024);
    SetDim(1024, 1024, 64, *common->mutable_max_block());
    SetDim(0x7FFFFFFF, 65535, 65535, *common->mutable_max_grid());
    // These two differ between devices; they are the most that any has.
    common->set_max_shared_memory_bytes(227 << 10);
    common->set_greatest_priority(-5);
    for (int feature = 1; feature <= v1::Feature_MAX; ++feature) {
      common->add_features(static_cast<v1::Feature>(feature));
    }
    return common;
  }();
  return *kCommon;
}

std::optional<std::string> BodyProblem(const v1::SnapshotNode& node) {
  switch (node.kind()) {
    case v1::NODE_KIND_HOST:
    case v1::NODE_KIND_RECORD:
    case v1::NODE_KIND_WAIT:
    case v1::NODE_KIND_ALLOC:
    case v1::NODE_KIND_FREE:
      return absl::StrCat("The ", KindName(node), " node ", Quote(node.name()),
                          " is in a conditional's body, where CUDA allows only kernel, memcpy, "
                          "memset, empty, child and conditional nodes. Move it before or after the "
                          "conditional.");
    default:
      break;
  }
  if (node.memcpy().source().is_array() || node.memcpy().destination().is_array()) {
    return absl::StrCat(Quote(node.name()),
                        " copies an array in a conditional's body, which CUDA forbids. Move it out "
                        "of the body, or use device memory.");
  }
  return std::nullopt;
}

std::optional<std::string> ChildProblem(const v1::SnapshotNode& node) {
  if (node.kind() != v1::NODE_KIND_CONDITIONAL) return std::nullopt;
  return absl::StrCat("The ", KindName(node), " node ", Quote(node.name()),
                      " is in a child graph, and CUDA lets no graph with a conditional be a child. "
                      "Move it to the parent graph.");
}

std::optional<std::string> LaunchSizeProblem(const v1::SnapshotNode& node,
                                             const v1::Capabilities& limits) {
  const v1::KernelParameters& kernel = node.kernel();
  if (Volume(kernel.grid()) == 0 || Volume(kernel.block()) == 0) {
    return absl::StrCat(Quote(node.name()), " has a grid or block with a dimension of 0. ",
                        "Make each at least 1.");
  }
  if (Volume(kernel.block()) > limits.max_threads_per_block()) {
    return absl::StrCat(Quote(node.name()), " has blocks of ",
                        Count(Volume(kernel.block()), "thread"), ", over the limit of ",
                        Grouped(limits.max_threads_per_block()),
                        ". Use a smaller block and a larger grid.");
  }
  if (Exceeds(kernel.block(), limits.max_block())) {
    return absl::StrCat(Quote(node.name()), " has a block of ", DimText(kernel.block()),
                        ", over the limit of ", DimText(limits.max_block()),
                        ". Put the long dimension in x.");
  }
  if (Exceeds(kernel.grid(), limits.max_grid())) {
    return absl::StrCat(Quote(node.name()), " has a grid of ", DimText(kernel.grid()),
                        ", over the limit of ", DimText(limits.max_grid()),
                        ". Put the long dimension in x, or loop inside the kernel.");
  }
  if (kernel.shared_memory_bytes() > limits.max_shared_memory_bytes()) {
    return absl::StrCat(
        Quote(node.name()), " asks for ", Count(kernel.shared_memory_bytes(), "byte"),
        " of shared memory. Use at most ", Grouped(limits.max_shared_memory_bytes()), ".");
  }
  return ClusterProblem(node);
}

const char* LaunchSizeField(const v1::KernelParameters& kernel, const v1::Capabilities& limits) {
  if (Volume(kernel.block()) > limits.max_threads_per_block() ||
      Exceeds(kernel.block(), limits.max_block())) {
    return "block";
  }
  if (Exceeds(kernel.grid(), limits.max_grid())) return "grid";
  return kernel.shared_memory_bytes() > limits.max_shared_memory_bytes() ? "shared_memory_bytes"
                                                                         : "attributes.cluster";
}

std::optional<std::string> BoundsProblem(const v1::SnapshotNode& node, const v1::Access& access,
                                         const v1::SnapshotBuffer& buffer) {
  if (buffer.size_bytes() == 0 || Footprint(access).end() <= buffer.size_bytes()) {
    return std::nullopt;
  }
  const uint32_t element = SizeOf(buffer.type());
  const std::string size = element == 0 ? Count(buffer.size_bytes(), "byte")
                                        : Count(buffer.size_bytes() / element, "element");
  return absl::StrCat(Quote(node.name()), Writes(access) ? " writes " : " reads ",
                      AccessText(access, &buffer), ", past the end of ", Quote(buffer.name()),
                      ", which has ", size, ". Shrink the range or enlarge the buffer.");
}

}  // namespace gpugraph
