#include "core/capsule/plan.h"

#include <algorithm>
#include <cstring>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/model/footprint.h"

namespace gpugraph::capsule {
namespace {

v1::ArgumentValue& AddField(uint32_t byte_offset, v1::StructValue& whole) {
  v1::FieldValue& field = *whole.add_fields();
  field.set_byte_offset(byte_offset);
  return *field.mutable_value();
}

v1::StructValue ExactArgument(const std::string& bytes, const v1::ArgumentValue& shown,
                              const absl::flat_hash_map<uint64_t, std::string>& conditions) {
  v1::StructValue exact;
  exact.set_size_bytes(bytes.size());
  AddField(0, exact).set_raw(bytes);
  for (const v1::InnerPointer& pointer : PointersIn(shown)) {
    if (uint64_t{pointer.byte_offset()} + sizeof(uint64_t) > bytes.size()) continue;
    *AddField(pointer.byte_offset(), exact).mutable_memory() = pointer.memory();
  }
  for (uint64_t at = 0, word = 0; at + sizeof(word) <= bytes.size(); at += sizeof(word)) {
    std::memcpy(&word, bytes.data() + at, sizeof(word));
    const auto found = conditions.find(word);
    if (found != conditions.end()) AddField(at, exact).set_condition(found->second);
  }
  return exact;
}

}  // namespace

std::string ModuleName(uint32_t index) { return absl::StrCat("[capsule ", index, "]"); }

const std::string& SymbolOf(const v1::KernelParameters& kernel) {
  return kernel.symbol().empty() ? kernel.function() : kernel.symbol();
}

v1::Snapshot PlanOf(const v1::Capsule& capsule) {
  absl::flat_hash_map<uint64_t, std::string> conditions;
  for (const auto& [name, handle] : capsule.condition_handles()) conditions[handle] = name;
  v1::Snapshot plan = capsule.snapshot();
  std::ranges::stable_sort(*plan.mutable_conditions(), {}, [&](const v1::Condition& condition) {
    const auto found = capsule.condition_handles().find(condition.name());
    return found == capsule.condition_handles().end() ? UINT64_MAX : found->second;
  });
  absl::flat_hash_set<std::string> graph_memory;
  for (const v1::SnapshotBuffer& buffer : plan.buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH) graph_memory.insert(buffer.name());
  }
  for (int index = 0; v1::SnapshotNode & node : *plan.mutable_nodes()) {
    const v1::CapsuleNode& more = capsule.nodes(index++);
    if (node.kind() != v1::NODE_KIND_KERNEL || node.kernel().built_in()) continue;
    v1::KernelParameters& kernel = *node.mutable_kernel();
    kernel.set_module(ModuleName(more.module()));
    node.clear_accesses();
    for (int i = 0; i < more.arguments_size(); ++i) {
      v1::ArgumentValue& argument = *(i < kernel.args_size() ? kernel.mutable_args(i)  //
                                                             : kernel.add_args());
      // A measurement looks for a node's accesses only in the graph memory that it lists.
      for (const v1::InnerPointer& pointer : PointersIn(argument)) {
        if (!graph_memory.contains(pointer.memory().buffer())) continue;
        AddAccess(v1::RESOURCE_BUFFER, pointer.memory().buffer(), v1::ACCESS_MODE_READ, node);
      }
      v1::StructValue exact = ExactArgument(more.arguments(i), argument, conditions);
      argument.Clear();
      *argument.mutable_structure() = std::move(exact);
    }
  }
  return plan;
}

std::vector<v1::InnerPointer> PointersIn(const v1::ArgumentValue& argument) {
  std::vector<v1::InnerPointer> pointers(argument.pointers().begin(), argument.pointers().end());
  const auto add = [&](uint32_t byte_offset, const v1::ArgumentValue& value) {
    if (value.memory().buffer().empty()) return;
    pointers.emplace_back().set_byte_offset(byte_offset);
    *pointers.back().mutable_memory() = value.memory();
  };
  add(0, argument);
  for (const auto& field : argument.structure().fields()) add(field.byte_offset(), field.value());
  return pointers;
}

std::vector<v1::Access> DeclaredAccesses(const v1::SnapshotNode& node) {
  if (node.kind() == v1::NODE_KIND_MEMSET) return {MemsetAccess(node.memset())};
  if (node.kind() != v1::NODE_KIND_MEMCPY) return {};
  const v1::MemcpyParameters& copy = node.memcpy();
  return {CopyAccess(copy.source(), copy.extent(), v1::ACCESS_MODE_READ),
          CopyAccess(copy.destination(), copy.extent(), v1::ACCESS_MODE_WRITE)};
}

}  // namespace gpugraph::capsule
