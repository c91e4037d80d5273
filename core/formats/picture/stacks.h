// Chains of boxes become stacks of rows, so that a model is a few columns and not a ribbon.
#pragma once

#include <cstdint>
#include <vector>

#include "core/formats/picture/scene.h"

namespace gpugraph::picture {

// Boxes that each depend on just the one before. A box that IsFlat() denies stands alone.
using Stack = std::vector<const Box*>;

struct Stacks {
  std::vector<Stack> stacks;
  std::vector<Link> links;  // between stacks, sorted by their heads
};

// Whether it can be rows of one column: a node, or a repeat of a short enough chain.
bool IsFlat(const Box& box);
uint32_t RowCount(const Box& box);

// Groups the parts of `parent`. A chain of fewer than `least_rows` is left as separate boxes.
Stacks StackChains(const Box& parent, uint32_t least_rows);

}  // namespace gpugraph::picture
