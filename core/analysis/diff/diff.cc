#include "core/analysis/diff/diff.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/analysis/diff/change.h"
#include "core/analysis/diff/sliding.h"
#include "core/analysis/diff/update_obstacle.h"
#include "core/base/text.h"

namespace gpugraph {
namespace diff {
namespace {

struct Reading {
  Matching matching;
  std::vector<Difference> differences;
};

// The best matching is NP-hard to find. Each strategy is good at other edits, so this tries them in
// turn and keeps the one that needs the fewest changes to explain the second graph.
Reading SimplestReading(const Side& before, const Side& after, bool by_name) {
  const Matching start = by_name ? MatchByName(before, after) : Matching(before, after);
  std::optional<Reading> best;
  const auto consider = [&](Matching matching) {
    std::vector<Difference> differences = FindDifferences(before, after, matching);
    if (!best || differences.size() < best->differences.size()) {
      best = Reading{std::move(matching), std::move(differences)};
    }
  };
  if (by_name) {
    consider(start);
    const bool may_be_renamed = std::ranges::count(start.in_after, Structure::kNone) > 0 &&
                                std::ranges::count(start.in_before, Structure::kNone) > 0;
    if (!may_be_renamed) return *std::move(best);
  }
  for (const Strategy strategy : {Strategy::kByOrder, Strategy::kByShape}) {
    if (best && best->differences.empty()) break;
    Matching matching = start;
    MatchTheRest(before, after, strategy, /*equal_only=*/by_name, matching);
    if (!by_name && strategy == Strategy::kByOrder) SlideSingles(before, after, matching);
    consider(std::move(matching));
  }
  return *std::move(best);
}

char MarkOf(v1::ChangeKind kind) {
  if (kind == v1::CHANGE_KIND_NODE_ADDED || kind == v1::CHANGE_KIND_EDGE_ADDED) return '+';
  return kind == v1::CHANGE_KIND_NODE_REMOVED || kind == v1::CHANGE_KIND_EDGE_REMOVED ? '-' : '~';
}

}  // namespace
}  // namespace diff

v1::Diff DiffSnapshots(const v1::Snapshot& before, const v1::Snapshot& after) {
  const diff::Comparable comparable(before, after);
  const diff::Side a(before, comparable);
  const diff::Side b(after, comparable);
  const diff::Reading reading = diff::SimplestReading(a, b, comparable.names);

  v1::Diff result;
  for (const diff::Difference& difference : reading.differences) {
    *result.add_changes() = diff::Describe(difference, a, b, reading.matching);
  }
  const std::optional<std::string> obstacle = UpdateObstacle(before, after);
  result.set_can_update(!obstacle);
  result.set_update_obstacle(obstacle.value_or(""));
  return result;
}

std::string DiffText(const v1::Diff& diff) {
  std::string text;
  for (const v1::Change& change : diff.changes()) {
    absl::StrAppend(&text, std::string(1, diff::MarkOf(change.kind())), " ",
                    Printable(change.message()), "\n");
  }
  absl::StrAppend(&text, text.empty() ? "No changes" : "\n" + Count(diff.changes_size(), "change"),
                  ".\n");
  if (diff.can_update()) return text + "cuGraphExecUpdate should accept the second graph.\n";
  return absl::StrCat(text, "cuGraphExecUpdate would refuse the second graph. ",
                      Printable(diff.update_obstacle()), "\n");
}

}  // namespace gpugraph
