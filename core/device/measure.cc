// BuiltGraph's launch that notes what the user's kernels touch.
#include <algorithm>

#include "core/base/error.h"
#include "core/device/built_graph.h"
#include "core/device/name_accesses.h"
#include "core/native/launch_matcher.h"

namespace gpugraph {

absl::Status DeviceGraph::Measure(absl::FunctionRef<absl::Status()> /*launch*/,
                                  LaunchMeasures& /*seen*/) {
  return absl::FailedPreconditionError(
      "A measured launch needs a context on a GPU that was made with `measure_accesses`.");
}

std::vector<BufferPlace> Linker::PlacesFor(const v1::SnapshotNode& planned) const {
  absl::flat_hash_set<absl::string_view> given;
  for (const v1::Access& access : planned.accesses()) given.insert(access.name());
  std::vector<BufferPlace> places;
  const auto add = [&](const v1::SnapshotBuffer& buffer, uint64_t base) {
    places.push_back(
        {&buffer.name(), base, base + buffer.size_bytes(), given.contains(buffer.name())});
  };
  for (const auto& [name, held] : inventory_.buffers()) {
    if (held.description.memory() != v1::MEMORY_KIND_ARRAY)
      add(held.description, held.memory->handle());
  }
  // Graph memory takes turns at its addresses, so only what the node names can be meant.
  for (const absl::string_view name : given) {
    const auto region = regions_.find(name);
    if (region != regions_.end() && region->second.buffer.memory() == v1::MEMORY_KIND_GRAPH)
      add(region->second.buffer, region->second.base);
  }
  std::ranges::sort(places, {}, &BufferPlace::begin);
  return places;
}

absl::Status BuiltGraph::Measure(const v1::Snapshot& plan, absl::Duration timeout,
                                 v1::LaunchResult& result) {
  LaunchMeasures seen;
  absl::Status status = graph_->Measure([&] { return Launch(plan, 1, timeout, result); }, seen);
  if (!status.ok() && seen.at_bad_access.empty()) return status;
  LaunchMatcher matcher(seen.kernels);
  std::vector<native::Dependency> dependencies;
  for (const v1::SnapshotNode& planned : plan.nodes()) {
    const native::Handle handle = HandleOf(planned.id());
    // From the plan, as a device that has faulted tells only the edges.
    GG_ASSIGN_OR_RETURN(const native::Node node, linker_.Link(planned));
    const absl::Status read = guards_.GetDependencies(handle, dependencies);
    if (!read.ok()) return status.ok() ? read : status;
    const auto* kernel = planned.disabled() ? nullptr : std::get_if<native::Kernel>(&node);
    const MeasuredKernel* ran = matcher.Take(handle, kernel, dependencies);
    if (kernel == nullptr || planned.kernel().built_in()) continue;
    v1::MeasuredNode& measured = *result.add_measured();
    measured.set_node(planned.name());
    const auto locate = [&](uint32_t instruction) {
      return linker_.inventory().Locate(planned.kernel(), instruction - ran->entry);
    };
    if (ran == nullptr) {
      measured.set_gap("It was not seen to run.");
    } else if (status.ok()) {
      NameAccesses(*ran, linker_.PlacesFor(planned), locate, measured);
    } else if (const auto last =
                   std::ranges::find(seen.at_bad_access, ran->grid, &RunningKernel::grid);
               last != seen.at_bad_access.end()) {
      NameBadAccess(*last, linker_.PlacesFor(planned), locate, measured);
    }
  }
  return status;
}

}  // namespace gpugraph
