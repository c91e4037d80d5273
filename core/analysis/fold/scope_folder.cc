#include "core/analysis/fold/scope_folder.h"

#include <algorithm>
#include <iterator>
#include <queue>
#include <tuple>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/hash/hash.h"
#include "core/analysis/fold/runs.h"

namespace gpugraph::fold {
namespace {

// Blocks found in one pass can repeat in the next: equal chains, then those chains side by side.
constexpr int kMaxPasses = 8;

struct Item {
  Block block;
  uint64_t token = 0;  // equal for items that may stand for each other
};
using Items = std::vector<Item>;

// A run that hides more items comes first, then the shorter period, then the earlier.
struct HidesLess {
  static auto Key(const Run& run) {
    return std::tuple((run.copies() - 1) * run.period, ~run.period, ~run.begin);
  }
  bool operator()(const Run& a, const Run& b) const { return Key(a) < Key(b); }
};

class ScopeFolder {
 public:
  ScopeFolder(const Structure& structure, absl::Span<const uint32_t> order)
      : structure_(structure), order_(order), places_(order.size()), crossing_(order.size() + 1) {
    for (uint32_t place = 0; place < order.size(); ++place) {
      places_[structure.SiblingIndex(order[place])] = place;
      crossing_[place + 1] = crossing_[place] + structure.EdgesOutOf(order[place]).size() -
                             structure.EdgesInto(order[place]).size();
    }
  }

  Items FoldAll(Items items) const {
    for (int pass = 0; pass < kMaxPasses && items.size() > 1; ++pass) {
      const Chosen chosen = Choose(items);
      if (chosen.empty()) break;
      Items folded;
      auto next = items.begin();
      for (const auto& [begin, repeat] : chosen) {
        std::move(next, items.begin() + begin, std::back_inserter(folded));
        folded.push_back(Merge(items, repeat));
        next = items.begin() + repeat.run.end;
      }
      std::move(next, items.end(), std::back_inserter(folded));
      items = std::move(folded);
    }
    return items;
  }

 private:
  // A run of whole copies whose edges repeat too.
  struct Repeat {
    Run run;
    bool parallel = false;
  };
  using Chosen = absl::btree_map<uint32_t, Repeat>;  // by their first item

  struct Wiring {
    uint64_t inner_edges = 0;  // a hash
    // One past the last place before the copy that it depends on. 0 if there is none.
    uint32_t needs_before = 0;
  };

  // Greedy. A candidate that is cut by an earlier choice, or by its edges, competes again in
  // pieces.
  Chosen Choose(const Items& items) const {
    std::vector<uint64_t> tokens(items.size());
    std::ranges::transform(items, tokens.begin(), &Item::token);
    std::priority_queue<Run, std::vector<Run>, HidesLess> candidates({}, FindRuns(tokens));
    Chosen chosen;
    while (!candidates.empty()) {
      const Run run = candidates.top();
      candidates.pop();
      if (const std::vector<Run> free = FreePieces(run, chosen); free != std::vector{run}) {
        for (const Run& piece : free) candidates.push(piece);
        continue;
      }
      const std::vector<Repeat> repeats = SplitByEdges(items, Aligned(items, run));
      for (const Repeat& repeat : repeats) {
        if (candidates.empty() || !HidesLess()(repeat.run, candidates.top())) {
          chosen[repeat.run.begin] = repeat;
        } else {
          candidates.push(repeat.run);
        }
      }
    }
    return chosen;
  }

  static std::vector<Run> FreePieces(Run run, const Chosen& chosen) {
    std::vector<Run> pieces;
    const auto keep_until = [&](uint32_t end) {
      if (end >= run.begin + 2 * run.period) pieces.push_back({run.begin, end, run.period});
    };
    auto taken = chosen.upper_bound(run.begin);
    if (taken != chosen.begin()) --taken;
    for (; taken != chosen.end() && taken->first < run.end; ++taken) {
      keep_until(taken->first);
      run.begin = std::max(run.begin, taken->second.run.end);
    }
    keep_until(run.end);
    return pieces;
  }

  // Whole copies only, starting where the fewest edges pass from one copy to the next.
  Run Aligned(const Items& items, const Run& run) const {
    const uint32_t length = run.copies() * run.period;
    const auto crossing = [&](uint32_t begin) {
      return crossing_[items[begin + run.period].block.begin];
    };
    uint32_t best = run.begin;
    for (uint32_t begin = run.begin; begin + length <= run.end; ++begin) {
      if (crossing(begin) < crossing(best)) best = begin;
    }
    return {best, best + length, run.period};
  }

  Wiring WiringOf(uint32_t begin, uint32_t size) const {
    Wiring wiring;
    for (uint32_t place = begin; place < begin + size; ++place) {
      for (const uint32_t edge : structure_.EdgesInto(order_[place])) {
        const uint32_t from = places_[structure_.SiblingIndex(structure_.From(edge))];
        if (from >= begin) {
          wiring.inner_edges += absl::HashOf(from - begin, place - begin);
        } else {
          wiring.needs_before = std::max(wiring.needs_before, from + 1);
        }
      }
    }
    return wiring;
  }

  // Whether the item is a node that forks, and one that joins. Neither belongs in a row of plain
  // nodes, even if it has their kernel.
  std::pair<bool, bool> Branching(const Item& item) const {
    if (!item.block.is_node()) return {};
    const uint32_t node = order_[item.block.begin];
    return {structure_.EdgesOutOf(node).size() > 1, structure_.EdgesInto(node).size() > 1};
  }

  std::vector<Repeat> SplitByEdges(const Items& items, const Run& run) const {
    const uint32_t size = items[run.begin + run.period].block.begin - items[run.begin].block.begin;
    std::vector<Repeat> repeats;
    Repeat open{{run.begin, run.begin, run.period}};
    uint64_t open_edges = 0;
    for (uint32_t item = run.begin; item < run.end; item += run.period) {
      const uint32_t place = items[item].block.begin;
      const Wiring wiring = WiringOf(place, size);
      const bool parallel = wiring.needs_before <= items[open.run.begin].block.begin;
      const bool follows = wiring.needs_before + size > place && !parallel &&
                           (run.period > 1 || Branching(items[item]) == Branching(items[item - 1]));
      if (open.run.copies() == 1) open.parallel = parallel;
      if (item == run.begin || wiring.inner_edges != open_edges ||
          !(open.parallel ? parallel : follows)) {
        if (open.run.copies() > 1) repeats.push_back(open);
        open.run.begin = item;
        open_edges = wiring.inner_edges;
      }
      open.run.end = item + run.period;
    }
    if (open.run.copies() > 1) repeats.push_back(open);
    return repeats;
  }

  Item Merge(Items& items, const Repeat& repeat) const {
    const auto first = items.begin() + repeat.run.begin;
    const auto second = first + repeat.run.period;
    Item merged{{.begin = first->block.begin,
                 .nodes_per_copy = second->block.begin - first->block.begin,
                 .copies = repeat.run.copies(),
                 .parallel = repeat.parallel}};
    merged.token = absl::HashOf(repeat.run.copies(), repeat.parallel);
    for (Item& part : FoldAll({std::move_iterator(first), std::move_iterator(second)})) {
      merged.token = absl::HashOf(merged.token, part.token);
      merged.block.parts.push_back(std::move(part.block));
    }
    return merged;
  }

  const Structure& structure_;
  absl::Span<const uint32_t> order_;
  std::vector<uint32_t> places_;    // in `order_`, by index among siblings
  std::vector<uint32_t> crossing_;  // the edges that pass from before a place to it or beyond
};

}  // namespace

std::vector<Block> FoldInOrder(const Structure& structure, absl::Span<const uint32_t> order,
                               absl::Span<const uint64_t> signatures) {
  Items items;
  items.reserve(order.size());
  for (uint32_t place = 0; place < order.size(); ++place) {
    items.push_back({{.begin = place}, signatures[order[place]]});
  }
  std::vector<Block> blocks;
  for (Item& item : ScopeFolder(structure, order).FoldAll(std::move(items))) {
    blocks.push_back(std::move(item.block));
  }
  return blocks;
}

}  // namespace gpugraph::fold
