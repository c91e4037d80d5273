#include "client/recorder/probe/graph_copy.h"

#include <mutex>

#include "client/recorder/probe/functions.h"
#include "client/recorder/probe/report.h"

namespace gpugraph::recorder {
namespace {

struct Conditionals {
  struct Node {
    native::Conditional conditional;
    std::optional<uint32_t> default_value;
  };

  std::mutex mutex;
  absl::flat_hash_map<Handle, Node> nodes;
  // Until a node takes the condition, as each graph numbers its own from 1.
  absl::flat_hash_map<Handle, uint32_t> defaults;
};

// A copy may say no more of an address than that it is unified.
void Locate(native::CopySide& side) {
  if (side.memory != v1::MEMORY_KIND_ARRAY) side.memory = MemoryAt(side.base);
}

}  // namespace

v1::MemoryKind MemoryAt(uint64_t address) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* answer = &type;
  cuda::Driver().cuPointerGetAttributes(1, &attribute, &answer, address);
  return type == 0                    ? v1::MEMORY_KIND_UNSPECIFIED
         : type == CU_MEMORYTYPE_HOST ? v1::MEMORY_KIND_HOST
                                      : v1::MEMORY_KIND_DEVICE;
}

Work Described(native::Node node) {
  Work work{std::move(node)};
  if (const auto* kernel = std::get_if<native::Kernel>(&work.node)) {
    ReportFunction(kernel->function);
  } else if (auto* copy = std::get_if<native::Copy>(&work.node)) {
    Locate(copy->source);
    Locate(copy->destination);
  }
  return work;
}

Work CopyWork(const CUDA_MEMCPY3D& params) {
  native::Copy copy;
  return cuda::ReadCopy(params, copy).ok() ? Described(copy) : Work{.known = false};
}

void ProgramGraphs::NoteConditional(Handle node, native::Conditional conditional) {
  auto& known = TheOnly<Conditionals>();
  const std::lock_guard lock(known.mutex);
  const auto given = known.defaults.extract(conditional.condition);
  known.nodes[node] = {std::move(conditional),
                       given ? std::optional(given.mapped()) : std::nullopt};
}

void ProgramGraphs::NoteCondition(Handle condition, std::optional<uint32_t> default_value) {
  auto& known = TheOnly<Conditionals>();
  const std::lock_guard lock(known.mutex);
  known.defaults.erase(condition);
  if (default_value) known.defaults[condition] = *default_value;
}

void ProgramGraphs::ForgetNodes(const std::vector<Handle>& nodes) {
  auto& known = TheOnly<Conditionals>();
  const std::lock_guard lock(known.mutex);
  for (const Handle node : nodes) known.nodes.erase(node);
}

absl::Status ProgramGraphs::GetNode(Handle handle, native::Node& node) const {
  node = ReadWork(handle).node;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Handle>> ProgramGraphs::GetNodes(Handle body) const {
  return cuda::ReadNodes(body);
}

Work ProgramGraphs::ReadWork(Handle handle) const {
  native::Node node;
  if (!reader_.Read(native::FromHandle<CUgraphNode>(handle), node).ok()) return {.known = false};
  if (!std::holds_alternative<native::Conditional>(node)) return Described(std::move(node));
  auto& known = TheOnly<Conditionals>();
  const std::lock_guard lock(known.mutex);
  const auto found = known.nodes.find(handle);
  return found == known.nodes.end() ? Work{.known = false} : Work{found->second.conditional};
}

absl::StatusOr<GraphCopy> ProgramGraphs::Copy(CUgraph graph) const {
  GraphCopy copy{native::ToHandle(graph)};
  GG_RETURN_IF_ERROR(CopyBody(copy.graph, 0, 0, copy));
  auto& known = TheOnly<Conditionals>();
  const std::lock_guard lock(known.mutex);
  for (const CopiedNode& node : copy.nodes) {
    if (!std::holds_alternative<native::Conditional>(node.work.node)) continue;
    const auto& [conditional, default_value] = known.nodes[node.handle];
    if (default_value) copy.defaults.push_back({conditional.condition, *default_value});
  }
  return copy;
}

absl::Status ProgramGraphs::CopyBody(Handle body, uint32_t parent, uint32_t index,
                                     GraphCopy& copy) const {
  GG_ASSIGN_OR_RETURN(const std::vector<Handle> handles, GetNodes(body));
  for (const Handle handle : handles) {
    CopiedNode& node = copy.nodes.emplace_back(CopiedNode{handle, parent, index, ReadWork(handle)});
    GG_RETURN_IF_ERROR(
        cuda::ReadDependencies(native::FromHandle<CUgraphNode>(handle), node.dependencies));
    const uint32_t number = copy.nodes.size();
    const native::Bodies bodies = native::BodiesOf(node.work.node);
    for (uint32_t i = 0; i < bodies.size(); ++i) {
      GG_RETURN_IF_ERROR(CopyBody(bodies[i], number, i, copy));
    }
  }
  return absl::OkStatus();
}

std::vector<Handle> ProgramGraphs::AllNodes(Handle graph) const {
  std::vector<Handle> all;
  for (const Handle node : GetNodes(graph).value_or(std::vector<Handle>())) {
    all.push_back(node);
    CUgraphNodeType type{};
    cuda::Driver().cuGraphNodeGetType(native::FromHandle<CUgraphNode>(node), &type);
    if (type != CU_GRAPH_NODE_TYPE_GRAPH && type != CU_GRAPH_NODE_TYPE_CONDITIONAL) continue;
    for (const Handle body : native::BodiesOf(ReadWork(node).node)) {
      std::ranges::copy(AllNodes(body), std::back_inserter(all));
    }
  }
  return all;
}

}  // namespace gpugraph::recorder
