// BuiltGraph's launch that notes what the user's kernels touch.
#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/built_graph.h"
#include "core/native/launch_matcher.h"

namespace gpugraph {

absl::StatusOr<std::vector<MeasuredKernel>> DeviceGraph::Measure(
    absl::FunctionRef<absl::Status()> /*launch*/) {
  return absl::FailedPreconditionError(
      "A measured launch needs a context on a GPU that was made with `measure_accesses`.");
}

void Linker::NameAccesses(const MeasuredKernel& seen, const v1::SnapshotNode& planned,
                          v1::MeasuredNode& measured) const {
  uint64_t outside = 0;
  for (const TouchedRun& run : seen.runs) outside += run.end - run.begin;
  bool whole = !seen.overflowed;
  absl::btree_map<uint64_t, const Region*> by_address;
  for (const auto& [name, region] : regions_) {
    // Graph memory takes turns at its addresses, so only what the node names can be meant.
    const bool named = std::ranges::count(planned.accesses(), name, &v1::Access::name) != 0;
    const v1::MemoryKind memory = region.buffer.memory();
    if (memory == v1::MEMORY_KIND_ARRAY || (memory == v1::MEMORY_KIND_GRAPH && !named)) continue;
    by_address[region.base] = &region;
  }
  for (const auto& [base, region] : by_address) {
    std::vector<TouchedRun> inside;
    for (const TouchedRun& run : seen.runs) {
      const TouchedRun part{std::max(run.begin, base),
                            std::min(run.end, base + region->buffer.size_bytes()), run.how};
      if (part.begin >= part.end) continue;
      inside.push_back(part);
      outside -= std::min(outside, part.end - part.begin);
    }
    whole &= AddMeasuredAccesses(inside, region->buffer.name(), base, *measured.mutable_accesses());
  }
  if (!whole) {
    measured.set_gap("It touched too much to note.");
  } else if (outside > 0) {
    measured.set_gap(absl::StrCat("It touched ", Count(outside, "byte"), " outside the graph's ",
                                  "buffers: a module's variables, or past the end of a buffer."));
  } else if (seen.runs.empty()) {
    measured.set_gap("It was not seen to touch memory.");
  }
}

absl::Status BuiltGraph::Measure(const v1::Snapshot& plan, v1::LaunchResult& result) {
  GG_ASSIGN_OR_RETURN(const std::vector<MeasuredKernel> kernels,
                      graph_->Measure([&] { return Launch(plan, 1, result); }));
  LaunchMatcher matcher(kernels);
  std::vector<native::Dependency> dependencies;
  for (const v1::SnapshotNode& planned : plan.nodes()) {
    const native::Handle handle = HandleOf(planned.id());
    native::Node node;
    GG_RETURN_IF_ERROR(graph_->GetNode(handle, node));
    GG_RETURN_IF_ERROR(graph_->GetDependencies(handle, dependencies));
    const auto* kernel = planned.disabled() ? nullptr : std::get_if<native::Kernel>(&node);
    const MeasuredKernel* seen = matcher.Take(handle, kernel, dependencies);
    if (kernel == nullptr || planned.kernel().built_in()) continue;
    v1::MeasuredNode& measured = *result.add_measured();
    measured.set_node(planned.name());
    if (seen != nullptr) {
      linker_.NameAccesses(*seen, planned, measured);
    } else {
      measured.set_gap("It was not seen to run.");
    }
  }
  return absl::OkStatus();
}

}  // namespace gpugraph
