#include "core/formats/picture/rows.h"

#include <algorithm>
#include <numeric>

namespace gpugraph::picture {
namespace {

// In points: a screen of 1,600 pixels.
constexpr uint32_t kPageWidth = 1200;
constexpr uint32_t kMostColumns = 16;

// The shapes at one distance from the roots.
struct Level {
  uint32_t width = 0;
  uint32_t columns = 0;
  uint32_t row = 0;
};

// Assigns rows of at most `most_columns`, and returns the page's width. `dot` lines up the columns
// of all rows, so each is as wide as its widest shape.
uint32_t FillRows(std::vector<Level>& levels, uint32_t most_columns) {
  std::vector<uint32_t> widths(most_columns);
  uint32_t row = 0;
  uint32_t column = 0;
  for (Level& level : levels) {
    if (column + level.columns > most_columns) {
      ++row;
      column = 0;
    }
    level.row = row;
    for (uint32_t i = 0; i < level.columns; ++i, ++column) {
      widths[column] = std::max(widths[column], (level.width + kGapWidth) / level.columns);
    }
  }
  return std::reduce(widths.begin(), widths.end()) + (row > 0 ? 2 * kGapWidth : 0);
}

}  // namespace

std::vector<Slot> WrapIntoRows(const std::vector<Breadth>& shapes, const std::vector<Link>& links) {
  std::vector<Slot> slots(shapes.size());
  for (const Link& link : links) {
    if (link.from >= link.to) continue;
    slots[link.to].level = std::max(slots[link.to].level, slots[link.from].level + 1);
  }
  std::vector<Level> levels(std::ranges::max(slots, {}, &Slot::level).level + 1);
  for (size_t i = 0; i < shapes.size(); ++i) {
    Level& level = levels[slots[i].level];
    level = {std::max(level.width, shapes[i].width), std::max(level.columns, shapes[i].columns)};
  }
  const uint32_t least_columns = std::ranges::max(levels, {}, &Level::columns).columns;
  uint32_t columns = std::max(least_columns, kMostColumns);
  while (FillRows(levels, columns) > kPageWidth && columns > least_columns) --columns;
  for (Slot& slot : slots) slot.row = levels[slot.level].row;
  return slots;
}

uint32_t MostAbreast(const std::vector<Slot>& slots) {
  std::vector<uint32_t> counts(slots.size());
  for (const Slot& slot : slots) ++counts[slot.level];
  return std::ranges::max(counts);
}

}  // namespace gpugraph::picture
