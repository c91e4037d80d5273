#include "tests/support/random_graph.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/data_type.h"
#include "tests/support/random_graph_steps.h"

namespace gpugraph::test {
namespace {

v1::BufferSpec& DeclareBuffer(const std::string& role, v1::DataType type, v1::MemoryKind memory,
                              v1::GraphSpec& spec) {
  v1::BufferSpec& buffer = *spec.add_buffers();
  buffer.set_name(absl::StrCat(spec.name(), ".", role));
  buffer.set_type(type);
  buffer.set_memory(memory);
  if (memory != v1::MEMORY_KIND_ARRAY) buffer.set_count(kRandomBufferBytes / SizeOf(type));
  return buffer;
}

void DeclareBuffers(Dice dice, const RandomGraphOptions& options, v1::GraphSpec& spec) {
  // No floats: copies and memsets would make NaNs of them, whose bits differ between devices.
  constexpr v1::DataType kTypes[] = {v1::DATA_TYPE_I8,  v1::DATA_TYPE_U8,  v1::DATA_TYPE_I16,
                                     v1::DATA_TYPE_U16, v1::DATA_TYPE_U32, v1::DATA_TYPE_I64,
                                     v1::DATA_TYPE_U64};
  for (int i = 0; i < (options.host_buffers ? 4 : 3); ++i) {
    const v1::DataType type = i == 2 ? dice.Among(kTypes) : v1::DATA_TYPE_I32;
    const v1::MemoryKind memory = i == 3 ? v1::MEMORY_KIND_HOST : v1::MEMORY_KIND_DEVICE;
    // No node names a spare, so binding one cannot make a node's ranges overlap.
    for (const char* role : {"data", "spare"}) {
      std::string& data = *DeclareBuffer(absl::StrCat(role, i), type, memory, spec).mutable_data();
      while (data.size() < kRandomBufferBytes) data.push_back(static_cast<char>(dice.Below(256)));
    }
  }
  if (options.conditionals) {
    DeclareBuffer("counters", v1::DATA_TYPE_I32, v1::MEMORY_KIND_DEVICE, spec);
  }
  if (!options.arrays) return;
  for (const std::vector<uint64_t>& shape : {std::vector<uint64_t>{12}, {8, 6}, {5, 4, 3}}) {
    const v1::DataType type = dice.OneIn(2) ? v1::DATA_TYPE_U8 : v1::DATA_TYPE_I32;
    DeclareBuffer(absl::StrCat("array", shape.size()), type, v1::MEMORY_KIND_ARRAY, spec)
        .mutable_shape()
        ->Add(shape.begin(), shape.end());
  }
}

}  // namespace

RandomGraphOptions RandomGraphOptions::Everything() {
  return {.host_buffers = true,
          .variables = true,
          .pitched_copies = true,
          .arrays = true,
          .pitched_memsets = true,
          .empty_and_host_nodes = true,
          .children = true,
          .graph_memory = true,
          .conditionals = true};
}

v1::GraphSpec RandomGraph(std::mt19937_64& random, const RandomGraphOptions& options) {
  Dice dice(random);
  v1::GraphSpec spec;
  spec.set_name(options.name);
  DeclareBuffers(dice, options, spec);
  for (int i = 0; options.variables && i < 2; ++i) {
    v1::Variable& variable = *spec.add_variables();
    variable.set_name(absl::StrCat("v", i));
    variable.mutable_value()->set_integer(dice.Below(4));
  }
  RandomSteps steps(dice, options, spec);
  steps.Add(options.steps, {}, *spec.mutable_nodes());
  spec.MergeFrom(steps.declarations());
  return spec;
}

}  // namespace gpugraph::test
