// A scene as DOT statements. It decides what goes in which row of the page, and leaves the layout
// to `dot`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "core/formats/picture/cards.h"
#include "core/formats/picture/scene.h"

namespace gpugraph::picture {

struct Drawing {
  std::string statements;
  // Where a line to a node should end, such as "s3:n12", by its index in the snapshot.
  absl::btree_map<uint32_t, std::string> ports;

  // What `dot`'s time depends on.
  uint32_t shapes = 0;
  uint32_t arrow_steps = 0;  // each arrow counts once for each column that it crosses
  // The most shapes that stand one above the other, among siblings.
  uint32_t most_abreast = 0;

  // What the legend has to explain.
  bool has_stacks = false;
  bool has_repeats = false;
  bool has_data_edges = false;
  uint32_t connectors = 0;
};

Drawing WriteScene(const Scene& scene, const Cards& cards, uint32_t least_stack_rows);

}  // namespace gpugraph::picture
