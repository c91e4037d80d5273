#include "core/recording/history/measurements.h"

#include <algorithm>

#include "absl/container/btree_map.h"
#include "core/native/launch_matcher.h"

namespace gpugraph::recorder {
namespace {

// Tensor maps, by which the copy engine of Hopper and later moves bytes that no patch sees.
constexpr size_t kTensorMapBytes = 128;
constexpr size_t kTensorMapAlignment = 64;

bool MayUseTensorMaps(const BoundWork& work, const MeasuredKernel& seen) {
  const native::Arguments& arguments = std::get<native::Kernel>(work.node).arguments;
  return std::ranges::any_of(work.pointers, [&](const Pointer& pointer) {
    return arguments[pointer.argument].size() % kTensorMapAlignment == 0 &&
           pointer.byte_offset % kTensorMapAlignment == 0 &&
           pointer.byte_offset + kTensorMapBytes <= arguments[pointer.argument].size() &&
           !seen.Touches(pointer.address);
  });
}

void SetAccesses(const MeasuredKernel& seen, const AddressSpace& regions, RecordedNode& node) {
  // By the start of their region, or 0.
  absl::btree_map<uint64_t, std::vector<TouchedRun>> pieces;
  for (TouchedRun rest : seen.runs) {
    while (rest.begin < rest.end) {
      const AllocationPtr region = regions.Find(rest.begin);
      const uint64_t end =
          std::min(rest.end, region ? region->end() : regions.NextStart(rest.begin));
      pieces[region ? region->made.address : 0].push_back({rest.begin, end, rest.how});
      rest.begin = end;
    }
  }
  bool whole = !seen.overflowed;
  for (const auto& [start, runs] : pieces) {
    google::protobuf::RepeatedPtrField<v1::Access> accesses;
    whole &= AddMeasuredAccesses(runs, "", 0, accesses);
    for (v1::Access& access : accesses) node.measured.push_back({regions.Find(start), access});
  }
  node.measured_whole = whole && !seen.runs.empty() && !MayUseTensorMaps(node.work, seen);
}

}  // namespace

void AddMeasurements(const std::vector<MeasuredKernel>& kernels, const AddressSpace& regions,
                     RecordedGraph& graph) {
  LaunchMatcher matcher(kernels);
  for (uint32_t index = 0; index < graph.nodes.size(); ++index) {
    RecordedNode& node = graph.nodes[index];
    node.measured.clear();
    node.measured_whole = false;
    const auto* kernel = node.disabled ? nullptr : std::get_if<native::Kernel>(&node.work.node);
    if (const MeasuredKernel* seen = matcher.Take(index, kernel, node.dependencies)) {
      SetAccesses(*seen, regions, node);
    }
  }
  graph.measured = true;
  graph.has_news = true;
}

}  // namespace gpugraph::recorder
