#include "core/formats/outline/outline.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/analysis/fold/fold.h"
#include "core/base/text.h"
#include "core/formats/outline/node_text.h"
#include "core/model/structure.h"

namespace gpugraph {
namespace {

constexpr size_t kMaxShownNameBytes = 48;
constexpr size_t kMaxActionBytes = 72;
constexpr size_t kMaxAlignedBytes = 56;
constexpr size_t kMaxNamedDependencies = 4;
constexpr size_t kFrequentKernels = 8;
// In a longer outline, "after" the line above goes without saying.
constexpr uint32_t kMostNodesWithEveryDependency = 24;

std::string ShownName(const v1::SnapshotNode& node) {
  return Printable(Shorten(node.name(), kMaxShownNameBytes));
}

class Outliner {
 public:
  Outliner(const v1::Snapshot& snapshot, uint32_t max_lines)
      : structure_(snapshot),
        text_(snapshot),
        folding_(FoldIfLarge(structure_)),
        max_lines_(max_lines),
        terse_(structure_.node_count() > kMostNodesWithEveryDependency) {}

  std::string Text() && {
    AddScope(Structure::kTopLevel, "  ", 1);
    size_t name_width = 0;
    size_t action_width = 0;
    for (const Line& line : lines_) {
      if (!line.action.empty()) name_width = std::max(name_width, line.name.size());
      if (!line.dependencies.empty()) action_width = std::max(action_width, line.action.size());
    }
    std::string text =
        terse_ ? "Outline (a node follows the one above, unless it says otherwise)\n" : "Outline\n";
    for (const Line& line : lines_) {
      absl::StrAppendFormat(&text, "%-*s  %-*s%s", std::min(name_width, kMaxAlignedBytes),
                            line.name, std::min(action_width, kMaxAlignedBytes), line.action,
                            line.dependencies);
      absl::StripTrailingAsciiWhitespace(&text);
      text += '\n';
    }
    if (const uint64_t left_out = structure_.node_count() - covered_; left_out > 0) {
      absl::StrAppend(&text, "  ... and ", Count(left_out, "more node"), ", left out\n");
    }
    return text;
  }

 private:
  struct Line {
    std::string name;  // indented
    std::string action;
    std::string dependencies;
  };

  bool Full() const { return lines_.size() >= max_lines_; }

  // Each line stands for `copies` nodes.
  void AddScope(uint32_t scope, const std::string& indent, uint64_t copies) {
    if (folding_[scope].blocks.empty()) lines_.push_back({indent + "(no nodes)"});
    AddBlocks(folding_[scope], folding_[scope].blocks, indent, copies);
  }

  void AddBlocks(const FoldedScope& scope, const std::vector<Block>& blocks,
                 const std::string& indent, uint64_t copies) {
    for (const Block& block : blocks) {
      if (Full()) return;
      if (block.nodes_per_copy == 1 && (block.is_node() || block.parts[0].is_node())) {
        AddNode(scope, block, indent, copies * block.copies);
      } else {
        lines_.push_back({indent + RepeatText(block)});
        AddBlocks(scope, block.parts, indent + "| ", copies * block.copies);
      }
    }
  }

  // `block` is one node, or copies of one.
  void AddNode(const FoldedScope& scope, const Block& block, const std::string& indent,
               uint64_t copies) {
    const uint32_t index = scope.order[block.begin];
    const v1::SnapshotNode& node = structure_.node(index);
    std::string action = Printable(Shorten(text_.Action(node), kMaxActionBytes));
    if (node.kernel().has_grid()) absl::StrAppend(&action, " ", LaunchText(node));
    if (block.copies > 1) {
      absl::StrAppend(&action, "  x ", Grouped(block.copies),
                      block.parallel ? ", in parallel" : "");
    }
    if (node.disabled()) action += "  (disabled)";
    lines_.push_back({indent + ShownName(node), action, Dependencies(scope, block.begin)});
    covered_ += copies;

    for (int body = 0; body < node.bodies_size() && !Full(); ++body) {
      const std::string name = BodyName(node, body);
      if (!name.empty()) lines_.push_back({absl::StrCat(indent, "  ", name, ":")});
      AddScope(structure_.BodyScope(index, body), indent + (name.empty() ? "  " : "    "), copies);
    }
  }

  std::string Dependencies(const FoldedScope& scope, uint32_t place) const {
    const absl::Span<const uint32_t> edges = structure_.EdgesInto(scope.order[place]);
    if (edges.empty()) return terse_ && place > 0 ? "  (root)" : "";
    if (terse_ && place > 0 && edges.size() == 1 && !HasData(structure_.edge(edges[0])) &&
        structure_.From(edges[0]) == scope.order[place - 1]) {
      return "";
    }
    std::string text;
    for (const uint32_t edge : edges.subspan(0, kMaxNamedDependencies)) {
      absl::StrAppend(&text, text.empty() ? "  after " : ", ",
                      ShownName(structure_.node(structure_.From(edge))));
      if (HasData(structure_.edge(edge))) {
        absl::StrAppend(&text, " (", EdgeDataText(structure_.edge(edge)), ")");
      }
    }
    if (edges.size() > kMaxNamedDependencies) {
      absl::StrAppend(&text, " and ", Grouped(edges.size() - kMaxNamedDependencies), " more");
    }
    return text;
  }

  const Structure structure_;
  const NodeText text_;
  const Folding folding_;
  const uint32_t max_lines_;
  const bool terse_;
  std::vector<Line> lines_;
  uint64_t covered_ = 0;
};

// Empty if no kernel occurs twice, as the outline then says it all.
std::string FrequentKernelsText(const v1::Snapshot& snapshot) {
  absl::btree_map<absl::string_view, uint64_t> counts;
  uint64_t total = 0;
  for (const v1::SnapshotNode& node : snapshot.nodes()) {
    if (!node.has_kernel()) continue;
    ++counts[node.kernel().function()];
    ++total;
  }
  if (total == counts.size()) return "";
  std::vector<std::pair<absl::string_view, uint64_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  ranked.resize(std::min(ranked.size(), kFrequentKernels));

  std::string text = absl::StrCat("\nMost frequent kernels (", Grouped(counts.size()),
                                  " different in ", Count(total, "kernel node"), ")\n");
  for (const auto& [function, count] : ranked) {
    absl::StrAppendFormat(&text, "  %*s  %3.0f%%  %s\n", Grouped(ranked[0].second).size(),
                          Grouped(count), 100.0 * count / total,
                          Printable(Shorten(function, kMaxActionBytes)));
  }
  return text;
}

}  // namespace

std::string OutlineText(const v1::Snapshot& snapshot, uint32_t max_lines) {
  return Outliner(snapshot, max_lines).Text() + FrequentKernelsText(snapshot);
}

}  // namespace gpugraph
