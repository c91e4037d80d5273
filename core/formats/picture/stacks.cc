#include "core/formats/picture/stacks.h"

#include <algorithm>

namespace gpugraph::picture {
namespace {

// As many as fit a screen 1,000 pixels high.
constexpr uint32_t kMostRows = 50;
// A chain that is longer than this is spread over several columns, even if one would hold it.
constexpr uint32_t kMostRowsAlone = 24;
constexpr size_t kMostSpread = 3;

// Never splits a repeat.
std::vector<Stack> CutColumns(const Stack& chain, uint32_t most_rows) {
  std::vector<Stack> columns(1);
  uint32_t rows = 0;
  for (const Box* box : chain) {
    if (rows > 0 && rows + RowCount(*box) > most_rows) {
      columns.emplace_back();
      rows = 0;
    }
    columns.back().push_back(box);
    rows += RowCount(*box);
  }
  return columns;
}

// As few columns as will do, and as even as they can be.
std::vector<Stack> Columns(const Stack& chain, uint32_t rows) {
  if (rows <= kMostRowsAlone) return {chain};
  const size_t count = std::max(CutColumns(chain, kMostRows).size(),
                                std::min<size_t>(rows / kMostRowsAlone + 1, kMostSpread));
  uint32_t height = rows / count;
  while (CutColumns(chain, height).size() > count) ++height;
  return CutColumns(chain, height);
}

// For each part, the one that continues its chain, or kNone.
std::vector<uint32_t> Successors(const Box& parent) {
  std::vector<uint32_t> links_in(parent.parts.size());
  std::vector<uint32_t> links_out(parent.parts.size());
  for (const Link& link : parent.links) {
    ++links_out[link.from];
    ++links_in[link.to];
  }
  const auto stacks = [&](uint32_t part) {
    return IsFlat(parent.parts[part]) && parent.parts[part].kind != Box::kCollapsed;
  };
  std::vector<uint32_t> successors(parent.parts.size(), Structure::kNone);
  for (const Link& link : parent.links) {
    if (link.from < link.to && links_out[link.from] == 1 && links_in[link.to] == 1 &&
        !link.has_data && stacks(link.from) && stacks(link.to)) {
      successors[link.from] = link.to;
    }
  }
  return successors;
}

}  // namespace

uint32_t RowCount(const Box& box) {
  uint32_t rows = 0;
  for (const Box& part : box.parts) rows += RowCount(part);
  return std::max<uint32_t>(rows, 1);
}

bool IsFlat(const Box& box) {
  if (box.kind != Box::kRepeat) return box.kind == Box::kNode || box.kind == Box::kCollapsed;
  const auto plain_step = [](const Link& link) {
    return link.to == link.from + 1 && !link.has_data;
  };
  return box.links.size() + 1 == box.parts.size() && std::ranges::all_of(box.links, plain_step) &&
         std::ranges::all_of(box.parts, IsFlat) && RowCount(box) <= kMostRows;
}

Stacks StackChains(const Box& parent, uint32_t least_rows) {
  const std::vector<uint32_t> successors = Successors(parent);
  std::vector<uint32_t> stack_of(parent.parts.size(), Structure::kNone);
  Stacks result;
  for (uint32_t first = 0; first < parent.parts.size(); ++first) {
    if (stack_of[first] != Structure::kNone) continue;
    Stack chain;
    uint32_t rows = 0;
    for (uint32_t part = first; part != Structure::kNone; part = successors[part]) {
      chain.push_back(&parent.parts[part]);
      rows += RowCount(parent.parts[part]);
    }
    if (rows < least_rows) chain.resize(1);
    for (Stack& column : Columns(chain, chain.size() == 1 ? 1 : rows)) {
      for (const Box* box : column) stack_of[box - parent.parts.data()] = result.stacks.size();
      result.stacks.push_back(std::move(column));
    }
  }
  for (Link link : parent.links) {
    if (stack_of[link.from] == stack_of[link.to] && link.from < link.to) continue;
    link.from = stack_of[link.from];
    link.to = stack_of[link.to];
    result.links.push_back(link);
  }
  std::ranges::stable_sort(result.links, {}, &Link::to);
  return result;
}

}  // namespace gpugraph::picture
