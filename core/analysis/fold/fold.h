// Finds the blocks that a graph repeats, so that a model reads as "43 nodes x 4".
#pragma once

#include <cstdint>
#include <vector>

#include "core/model/structure.h"

namespace gpugraph {

// One node, or several copies of a block of nodes.
//
// Copies have the same kinds, kernels, launch sizes, amounts of memory, bodies and inner edges.
// Their names, arguments and buffers may differ.
struct Block {
  // It covers [begin, end()) of its scope's `order`, one copy after another.
  uint32_t begin = 0;
  uint32_t nodes_per_copy = 1;
  uint32_t copies = 1;
  // If true no copy depends on another, and if false each depends on the one before.
  bool parallel = false;
  // The first copy, folded in turn. Empty for a single node.
  std::vector<Block> parts;

  bool is_node() const { return parts.empty(); }
  uint32_t size() const { return nodes_per_copy * copies; }
  uint32_t end() const { return begin + size(); }

  bool operator==(const Block&) const = default;
};

struct FoldedScope {
  // Each of the scope's nodes, by index in the snapshot, dependencies first. A scope with a cycle
  // is as declared, and is not folded.
  std::vector<uint32_t> order;
  // They cover `order`, in order.
  std::vector<Block> blocks;
};

// An entry for each of Structure::scopes().
using Folding = std::vector<FoldedScope>;

// Takes O(n log n) time.
Folding Fold(const Structure& structure);
// Every node as a block of its own.
Folding Unfolded(const Structure& structure);
// As Fold, unless the graph is so small that its nodes' own names and arguments are worth more.
Folding FoldIfLarge(const Structure& structure);

}  // namespace gpugraph
