#include "core/analysis/diff/matching.h"

#include <optional>

#include "core/analysis/diff/alignment.h"
#include "core/analysis/diff/shape_matcher.h"

namespace gpugraph::diff {
namespace {

using NodeSpan = absl::Span<const uint32_t>;
using KeysOf = const Keys& (Side::*)() const;

constexpr KeysOf kStrictestFirst[] = {&Side::wired, &Side::deep, &Side::content, &Side::identity,
                                      &Side::kind};
constexpr size_t kLevelsOfEquality = 3;

Keys Pick(const Keys& keys, NodeSpan nodes) {
  Keys picked;
  picked.reserve(nodes.size());
  for (const uint32_t node : nodes) picked.push_back(keys[node]);
  return picked;
}

// Lines the nodes up by the first of `levels`, and what is left in each gap by the next.
void MatchInOrder(const Side& before, const Side& after, NodeSpan a, NodeSpan b,
                  absl::Span<const KeysOf> levels, Matching& matching) {
  if (a.empty() || b.empty() || levels.empty()) return;
  auto pairs = Align(Pick((before.*levels.front())(), a), Pick((after.*levels.front())(), b));
  for (const auto& [i, j] : pairs) matching.Pair(a[i], b[j]);
  pairs.emplace_back(a.size(), b.size());
  uint32_t gap_a = 0;
  uint32_t gap_b = 0;
  for (const auto& [i, j] : pairs) {
    MatchInOrder(before, after, a.subspan(gap_a, i - gap_a), b.subspan(gap_b, j - gap_b),
                 levels.subspan(1), matching);
    gap_a = i + 1;
    gap_b = j + 1;
  }
}

std::vector<uint32_t> Singles(NodeSpan nodes, const std::vector<uint32_t>& partners) {
  std::vector<uint32_t> singles;
  for (const uint32_t node : nodes) {
    if (partners[node] == Structure::kNone) singles.push_back(node);
  }
  return singles;
}

}  // namespace

Matching MatchByName(const Side& before, const Side& after) {
  absl::flat_hash_map<absl::string_view, uint32_t> by_name(before.node_count());
  for (uint32_t node = 0; node < before.node_count(); ++node) {
    by_name.emplace(before.node(node).name(), node);
  }
  Matching matching(before, after);
  for (uint32_t node = 0; node < after.node_count(); ++node) {
    if (const auto found = by_name.extract(after.node(node).name())) {
      matching.Pair(found.mapped(), node);
    }
  }
  return matching;
}

void MatchTheRest(const Side& before, const Side& after, Strategy strategy, bool equal_only,
                  Matching& matching) {
  const auto levels = absl::MakeConstSpan(kStrictestFirst)
                          .first(equal_only ? kLevelsOfEquality : std::size(kStrictestFirst));
  std::optional<ShapeMatcher> shapes;
  if (strategy == Strategy::kByShape) shapes.emplace(before, after, matching);

  const auto match_scopes = [&](uint32_t before_scope, uint32_t after_scope) {
    const NodeSpan a = before.structure().scopes()[before_scope].nodes;
    const NodeSpan b = after.structure().scopes()[after_scope].nodes;
    if (shapes) shapes->Match(a, b);
    MatchInOrder(before, after, Singles(a, matching.in_after), Singles(b, matching.in_before),
                 levels, matching);
  };
  match_scopes(Structure::kTopLevel, Structure::kTopLevel);
  // A container comes before what it holds, so its partner is known by its turn.
  for (uint32_t node = 0; node < before.node_count(); ++node) {
    const uint32_t partner = matching.in_after[node];
    if (partner == Structure::kNone) continue;
    const int bodies = std::min(before.node(node).bodies_size(), after.node(partner).bodies_size());
    for (int body = 0; body < bodies; ++body) {
      match_scopes(before.structure().BodyScope(node, body),
                   after.structure().BodyScope(partner, body));
    }
  }
}

}  // namespace gpugraph::diff
