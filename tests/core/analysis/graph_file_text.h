// A graph file around a test's nodes.
#pragma once

#include <string>

#include "absl/strings/str_cat.h"

namespace gpugraph::test {

// `nodes` is a YAML list, and `more` further keys. The graph has the buffers x, y and z, host (in
// pinned memory) and tmp (in graph memory), each of 8 floats, and the module `mine`.
inline std::string GraphFileText(const std::string& nodes, const std::string& more) {
  return absl::StrCat(R"(
buffers:
  - {name: x, type: f32, count: 8}
  - {name: y, type: f32, count: 8}
  - {name: z, type: f32, count: 8}
  - {name: host, type: f32, count: 8, memory: host}
  - {name: tmp, type: f32, count: 8, memory: graph}
modules:
  - name: mine
    source: |
      __global__ void peek(const float* p) {}
      __global__ void poke(float* p) {}
      __global__ void steer(cudaGraphConditionalHandle c) {}
)",
                      more, "\nnodes:\n", nodes);
}

}  // namespace gpugraph::test
