#include "core/formats/picture/scene.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "core/base/text.h"
#include "core/formats/outline/node_text.h"
#include "core/model/describe.h"

namespace gpugraph::picture {
namespace {

// A block that may show fewer nodes than this is collapsed whole.
constexpr uint32_t kLeastUsefulBudget = 4;

// The largest share that each may have, if those that cost less take only what they need.
uint32_t FairShare(std::vector<uint32_t> costs, uint32_t budget) {
  std::ranges::sort(costs);
  for (size_t i = 0; i < costs.size(); ++i) {
    const uint32_t share = budget / (costs.size() - i);
    if (costs[i] > share) return std::max<uint32_t>(share, 1);
    budget -= costs[i];
  }
  return Structure::kNone;
}

class SceneBuilder {
 public:
  SceneBuilder(const Structure& structure, const Folding& folding, const Marks& marks)
      : structure_(structure), folding_(folding), marks_(marks), places_(structure.node_count()) {
    for (const FoldedScope& scope : folding) {
      for (uint32_t place = 0; place < scope.order.size(); ++place)
        places_[scope.order[place]] = place;
    }
  }

  Scene Build(uint32_t budget) && {
    FillWithScope(scene_.graph, Structure::kTopLevel, {budget, 1});
    return std::move(scene_);
  }

 private:
  struct Allowance {
    uint32_t budget = 0;
    uint64_t copies = 1;  // how many nodes each one stands for
  };
  using Census = absl::btree_map<std::string, uint64_t>;  // nodes by kind

  // The boxes that it takes to show everything.
  uint32_t Cost(const FoldedScope& scope, const Block& block) const {
    uint32_t cost = block.is_node() ? 1 : 0;
    for (const Block& part : block.parts) cost += Cost(scope, part);
    const uint32_t node = scope.order[block.begin];
    for (int body = 0; block.is_node() && body < structure_.node(node).bodies_size(); ++body) {
      cost += Cost(structure_.BodyScope(node, body));
    }
    return cost;
  }

  uint32_t Cost(uint32_t scope) const {
    uint32_t cost = 0;
    for (const Block& block : folding_[scope].blocks) cost += Cost(folding_[scope], block);
    return std::max<uint32_t>(cost, 1);
  }

  Mark MarkOf(const FoldedScope& scope, const Block& block) const {
    Mark mark;
    for (uint32_t place = block.begin; place < block.begin + block.nodes_per_copy; ++place) {
      mark.Merge(marks_.Within(scope.order[place]));
    }
    return mark;
  }

  // Which blocks to show. Each may leave a collapsed box beside it, so half the budget is kept
  // back.
  std::vector<bool> Select(const FoldedScope& scope, absl::Span<const Block> blocks,
                           uint32_t budget) const {
    std::vector<bool> shown(blocks.size(), blocks.size() <= budget);
    if (blocks.size() <= budget) return shown;
    std::vector<std::tuple<int, uint32_t, size_t, size_t>> ranks;
    for (size_t i = 0; i < blocks.size(); ++i) {
      const v1::Finding* finding = MarkOf(scope, blocks[i]).finding;
      const bool large = blocks[i].size() >= scope.order.size() / 20 + 2;
      ranks.emplace_back(finding == nullptr ? v1::SEVERITY_NOTE : finding->severity(),
                         large ? 0 : 1, std::min(i, 4 * (blocks.size() - i)), i);
    }
    std::ranges::partial_sort(ranks, ranks.begin() + budget / 2);
    for (size_t i = 0; i < budget / 2; ++i) shown[std::get<3>(ranks[i])] = true;
    return shown;
  }

  void FillWithScope(Box& parent, uint32_t scope, Allowance allowance) {
    Fill(parent, folding_[scope], folding_[scope].blocks, allowance);
  }

  void Fill(Box& parent, const FoldedScope& scope, absl::Span<const Block> blocks,
            Allowance allowance) {
    if (blocks.empty()) return;
    std::vector<bool> shown = Select(scope, blocks, allowance.budget);
    std::vector<uint32_t> costs;
    for (size_t i = 0; i < blocks.size(); ++i) {
      if (shown[i]) costs.push_back(Cost(scope, blocks[i]));
    }
    allowance.budget = FairShare(costs, allowance.budget);
    for (size_t i = 0; allowance.budget < kLeastUsefulBudget && i < blocks.size(); ++i) {
      shown[i] = shown[i] && Cost(scope, blocks[i]) <= allowance.budget;
    }

    std::vector<uint32_t> bounds;
    for (size_t i = 0, next = 1; i < blocks.size(); i = next++) {
      while (!shown[i] && next < blocks.size() && !shown[next]) ++next;
      bounds.push_back(blocks[i].begin);
      const auto nodes = absl::MakeSpan(scope.order)
                             .subspan(blocks[i].begin, blocks[next - 1].end() - blocks[i].begin);
      parent.parts.push_back(shown[i] ? Show(scope, blocks[i], allowance)
                                      : Collapse(nodes, allowance.copies));
    }
    bounds.push_back(blocks.back().end());
    parent.links = LinksBetween(scope, bounds);
  }

  Box Show(const FoldedScope& scope, const Block& block, Allowance allowance) {
    if (!block.is_node()) {
      Box repeat{.kind = Box::kRepeat, .block = &block};
      Fill(repeat, scope, block.parts, {allowance.budget, allowance.copies * block.copies});
      return repeat;
    }
    const uint32_t index = scope.order[block.begin];
    const v1::SnapshotNode& node = structure_.node(index);
    Box box{.kind = node.bodies().empty() ? Box::kNode : Box::kContainer,
            .node = index,
            .mark = marks_.Of(index)};
    if (node.bodies_size() == 1 && BodyName(node, 0).empty()) {
      FillWithScope(box, structure_.BodyScope(index, 0), allowance);
    } else if (!node.bodies().empty()) {
      AddBodies(box, allowance);
    }
    return box;
  }

  void AddBodies(Box& container, Allowance allowance) {
    const v1::SnapshotNode& node = structure_.node(container.node);
    std::vector<uint32_t> costs(std::min<uint32_t>(node.bodies_size(), allowance.budget));
    const uint32_t first = structure_.BodyScope(container.node, 0);
    for (uint32_t body = 0; body < costs.size(); ++body) costs[body] = Cost(first + body);
    allowance.budget = FairShare(costs, allowance.budget);
    std::vector<uint32_t> rest;
    for (int body = 0; body < node.bodies_size(); ++body) {
      const std::vector<uint32_t>& nodes = structure_.scopes()[first + body].nodes;
      if (std::cmp_greater_equal(body, costs.size())) {
        rest.insert(rest.end(), nodes.begin(), nodes.end());
        continue;
      }
      container.parts.push_back({.kind = Box::kBody, .title = BodyName(node, body)});
      FillWithScope(container.parts.back(), first + body, allowance);
    }
    if (std::cmp_equal(node.bodies_size(), costs.size())) return;
    container.parts.push_back(Collapse(rest, allowance.copies));
    absl::StrAppend(&container.parts.back().title, " in ",
                    Count(node.bodies_size() - costs.size(), "more case"));
  }

  void Tally(absl::Span<const uint32_t> nodes, Census& census) const {
    for (const uint32_t node : nodes) {
      ++census[KindName(structure_.node(node))];
      for (int body = 0; body < structure_.node(node).bodies_size(); ++body) {
        Tally(structure_.scopes()[structure_.BodyScope(node, body)].nodes, census);
      }
    }
  }

  Box Collapse(absl::Span<const uint32_t> nodes, uint64_t copies) {
    Box box{.kind = Box::kCollapsed};
    for (const uint32_t node : nodes) box.mark.Merge(marks_.Within(node));
    Census census;
    Tally(nodes, census);
    uint64_t total = 0;
    for (const auto& [kind, count] : census) {
      absl::StrAppend(&box.detail, total == 0 ? "" : ", ", kind, " ×", Grouped(count));
      total += count;
    }
    box.title = Count(total, "node") + " collapsed";
    scene_.collapsed_nodes += total * copies;
    return box;
  }

  // Box i covers the places from bounds[i] up to bounds[i + 1].
  std::vector<Link> LinksBetween(const FoldedScope& scope,
                                 const std::vector<uint32_t>& bounds) const {
    absl::btree_map<std::pair<uint32_t, uint32_t>, Link> links;
    for (uint32_t to = 0; to + 1 < bounds.size(); ++to) {
      for (uint32_t place = bounds[to]; place < bounds[to + 1]; ++place) {
        for (const uint32_t edge : structure_.EdgesInto(scope.order[place])) {
          const uint32_t source = places_[structure_.From(edge)];
          if (source < bounds.front() || source >= bounds.back()) continue;
          if (source >= bounds[to] && source < bounds[to + 1] && source != place) continue;
          const uint32_t from = std::ranges::upper_bound(bounds, source) - bounds.begin() - 1;
          Link& link = links.try_emplace({from, to}, Link{from, to}).first->second;
          link.critical |= marks_.IsCritical(structure_.From(edge), structure_.To(edge));
          link.has_data |= HasData(structure_.edge(edge));
        }
      }
    }
    std::vector<Link> list;
    list.reserve(links.size());
    for (const auto& [ends, link] : links) list.push_back(link);
    return list;
  }

  const Structure& structure_;
  const Folding& folding_;
  const Marks& marks_;
  std::vector<uint32_t> places_;  // of each node, in its scope's order
  Scene scene_;
};

}  // namespace

Scene BuildScene(const Structure& structure, const Folding& folding, const Marks& marks,
                 uint32_t budget) {
  return SceneBuilder(structure, folding, marks).Build(budget);
}

}  // namespace gpugraph::picture
