// Wraps a graph that flows from left to right into rows as wide as a screen.
#pragma once

#include <cstdint>
#include <vector>

#include "core/formats/picture/scene.h"

namespace gpugraph::picture {

// What an arrow takes, in points.
inline constexpr uint32_t kGapWidth = 30;

struct Breadth {
  uint32_t width = 0;  // in points
  uint32_t columns = 1;
};

struct Slot {
  uint32_t row = 0;
  uint32_t level = 0;  // the distance from the roots
};

// A slot for each shape, of which there must be one at least. `links` are sorted by their heads.
std::vector<Slot> WrapIntoRows(const std::vector<Breadth>& shapes, const std::vector<Link>& links);
// The number of shapes in the fullest level.
uint32_t MostAbreast(const std::vector<Slot>& slots);

}  // namespace gpugraph::picture
