#include "client/recorder/probe/markers.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "client/recorder/probe/report.h"
#include "core/model/topological_order.h"

namespace gpugraph::recorder {
namespace {

struct SpareMarks {
  std::mutex mutex;
  std::vector<uint32_t> returned;
};

absl::StatusOr<CUdeviceptr> AddressOfMark(uint32_t mark) {
  TrailMark* marks = SharedMemory().marks;
  CUdeviceptr address = 0;
  if (cuda::Driver().cuMemHostGetDevicePointer(&address, marks, 0) != CUDA_SUCCESS) {
    GG_CU_OR_RETURN(cuMemHostRegister, marks, kMarks * sizeof(TrailMark),
                    CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
    GG_CU_OR_RETURN(cuMemHostGetDevicePointer, &address, marks, 0);
  }
  return address + mark * sizeof(TrailMark);
}

bool IsMemoryNode(const CopiedNode& node) {
  return std::holds_alternative<native::Alloc>(node.work.node) ||
         std::holds_alternative<native::Free>(node.work.node);
}

}  // namespace

// Unused ones go first, as an instance that was destroyed may still be running.
uint32_t TakeMark() {
  auto& spare = TheOnly<SpareMarks>();
  const std::lock_guard lock(spare.mutex);
  if (SharedMemory().marks_used < kMarks) return SharedMemory().marks_used++;
  if (spare.returned.empty()) return kNoMark;
  const uint32_t mark = spare.returned.front();
  spare.returned.erase(spare.returned.begin());
  return mark;
}

void ReturnMark(uint32_t mark) {
  const std::lock_guard lock(TheOnly<SpareMarks>().mutex);
  if (mark != kNoMark) TheOnly<SpareMarks>().returned.push_back(mark);
}

absl::Status Markers::Add(const GraphCopy& copy, uint32_t mark) {
  if (mark == kNoMark) return absl::ResourceExhaustedError("Too many instances are alive.");
  if (std::ranges::any_of(copy.nodes, IsMemoryNode)) {
    return absl::FailedPreconditionError(
        "It has alloc or free nodes, so CUDA would not let the markers be taken out again.");
  }
  GG_CU_OR_RETURN(cuCtxGetCurrent, &context_);
  GG_ASSIGN_OR_RETURN(address_, AddressOfMark(mark));
  std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> bodies;
  for (uint32_t i = 0; i < copy.nodes.size(); ++i) {
    bodies[{copy.nodes[i].parent, copy.nodes[i].body}].push_back(i);
  }
  for (const auto& [place, nodes] : bodies) {
    const auto [parent, index] = place;
    const Handle body =
        parent == 0 ? copy.graph : native::BodiesOf(copy.nodes[parent - 1].work.node)[index];
    if (absl::Status added = AddToBody(copy, body, nodes, parent == 0); !added.ok()) {
      Remove();
      return added;
    }
  }
  return absl::OkStatus();
}

absl::Status Markers::AddToBody(const GraphCopy& copy, Handle body,
                                const std::vector<uint32_t>& nodes, bool top_level) {
  absl::flat_hash_map<Handle, uint32_t> sibling;
  for (uint32_t i = 0; i < nodes.size(); ++i) sibling[copy.nodes[nodes[i]].handle] = i;
  CUgraphNode last = nullptr;
  for (const uint32_t i : TopologicalOrder(nodes.size(), [&](uint32_t to, auto visit) {
         for (const auto& from : copy.nodes[nodes[to]].dependencies) visit(sibling[from.node]);
       })) {
    GG_ASSIGN_OR_RETURN(CUgraphNode marker, AddMarker(body, last, nodes[i] + 1));
    last = native::FromHandle<CUgraphNode>(copy.nodes[nodes[i]].handle);
    GG_CU_OR_RETURN(cuGraphAddDependencies_v2, native::FromHandle<CUgraph>(body), &marker, &last,
                    nullptr, 1);
  }
  return top_level ? AddMarker(body, last, 0).status() : absl::OkStatus();
}

absl::StatusOr<CUgraphNode> Markers::AddMarker(Handle body, CUgraphNode after, uint32_t value) {
  CUgraphNodeParams params{.type = CU_GRAPH_NODE_TYPE_MEMSET};
  const size_t words = value == 0 ? sizeof(TrailMark) / sizeof(uint32_t) : 1;
  params.memset = {address_, 0, value, sizeof(uint32_t), words, 1, context_};
  CUgraphNode marker = nullptr;
  GG_CU_OR_RETURN(cuGraphAddNode_v2, &marker, native::FromHandle<CUgraph>(body), &after, nullptr,
                  after == nullptr ? 0 : 1, &params);
  added_.push_back(marker);
  return marker;
}

void Markers::Remove() {
  for (CUgraphNode marker : added_) cuda::Driver().cuGraphDestroyNode(marker);
  added_.clear();
}

}  // namespace gpugraph::recorder
