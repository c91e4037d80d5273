// Seeded random graphs and edits that are valid, end quickly, and give the same bits on any device.
#pragma once

#include <random>
#include <string>

#include "gpugraph/v1/edit.pb.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph::test {

// With nothing turned on: built-in kernels, 1D copies and 1D memsets, on ranges of small device
// buffers of integers. A few nodes are disabled, and a few name an earlier sibling in `after`.
struct RandomGraphOptions {
  static RandomGraphOptions Everything();

  // The graph's name. Its buffers' names start with it, so that graphs can share a context.
  std::string name = "random";
  // At the top level. A step is a node, with its bodies and the nodes that steer it.
  int steps = 16;
  // How deep bodies nest. A loop makes at most three passes.
  int depth = 3;

  bool host_buffers = false;
  bool variables = false;
  bool pitched_copies = false;
  bool arrays = false;
  bool pitched_memsets = false;
  bool empty_and_host_nodes = false;
  bool children = false;
  // Allocated, filled, used and freed. Only the top level has alloc and free nodes.
  bool graph_memory = false;
  bool conditionals = false;
};

// Edges are inferred. Every buffer but graph memory has defined contents after each launch.
v1::GraphSpec RandomGraph(std::mt19937_64& random, const RandomGraphOptions& options);

// Makes a batch of edits, of any kind that `options` allows, and applies it to `spec`. That must
// come from RandomGraph with the same options, and keeps all of its promises.
google::protobuf::RepeatedPtrField<v1::Edit> RandomEdits(std::mt19937_64& random,
                                                         const RandomGraphOptions& options,
                                                         v1::GraphSpec& spec);

}  // namespace gpugraph::test
