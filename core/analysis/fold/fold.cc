#include "core/analysis/fold/fold.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "core/analysis/fold/scope_folder.h"

namespace gpugraph {
namespace {

constexpr uint32_t kMostNodesShownWhole = 24;

uint64_t DimHash(const v1::Dim3& size) { return absl::HashOf(size.x(), size.y(), size.z()); }

uint64_t WorkHash(const v1::SnapshotNode& node) {
  const v1::KernelParameters& kernel = node.kernel();
  const v1::Extent& extent = node.memcpy().extent();
  const v1::MemsetParameters& memset = node.memset();
  switch (node.kind()) {
    case v1::NODE_KIND_KERNEL:
      return absl::HashOf(kernel.function(), kernel.symbol(), kernel.module(),
                          DimHash(kernel.grid()), DimHash(kernel.block()),
                          DimHash(kernel.attributes().cluster()), kernel.shared_memory_bytes());
    case v1::NODE_KIND_MEMCPY:
      return absl::HashOf(extent.width_bytes(), extent.height(), extent.depth(),
                          node.memcpy().direction());
    case v1::NODE_KIND_MEMSET:
      return absl::HashOf(memset.width(), memset.element_size(), memset.height());
    case v1::NODE_KIND_UNSPECIFIED:
      return node.unknown_details().empty() ? 0 : absl::HashOf(node.unknown_details(0));
    default:
      return absl::HashOf(node.allocation().size_bytes(), node.conditional().type());
  }
}

// Equal for nodes that do the same work. They are numbered, so that sorting by them gives the same
// order in every process.
std::vector<uint64_t> Signatures(const Structure& structure) {
  std::vector<uint64_t> signatures(structure.node_count());
  // Backwards, so that bodies come before their containers.
  for (uint32_t index = structure.node_count(); index-- > 0;) {
    const v1::SnapshotNode& node = structure.node(index);
    uint64_t hash = absl::HashOf(node.kind(), node.disabled(), node.bodies_size(), WorkHash(node));
    for (int body = 0; body < node.bodies_size(); ++body) {
      for (const uint32_t inner : structure.scopes()[structure.BodyScope(index, body)].nodes) {
        uint64_t edges = 0;
        for (const uint32_t edge : structure.EdgesInto(inner)) {
          edges += absl::HashOf(structure.SiblingIndex(structure.From(edge)) + 1);
        }
        hash = absl::HashOf(hash, body, signatures[inner], edges);
      }
    }
    signatures[index] = hash;
  }
  absl::flat_hash_map<uint64_t, uint64_t> numbers;
  for (uint64_t& signature : signatures) {
    signature = numbers.try_emplace(signature, numbers.size()).first->second;
  }
  return signatures;
}

// By distance from the roots, with equal nodes together. It does not depend on how the program
// interleaved its streams.
std::vector<uint32_t> LevelOrder(const Structure& structure, std::vector<uint32_t> order,
                                 const std::vector<uint64_t>& signatures) {
  std::vector<uint32_t> levels(order.size());
  for (const uint32_t node : order) {
    uint32_t& level = levels[structure.SiblingIndex(node)];
    for (const uint32_t edge : structure.EdgesInto(node)) {
      level = std::max(level, levels[structure.SiblingIndex(structure.From(edge))] + 1);
    }
  }
  std::ranges::stable_sort(order, {}, [&](uint32_t node) {
    return std::pair(levels[structure.SiblingIndex(node)], signatures[node]);
  });
  return order;
}

// Each branch to its end before the next starts, which keeps parallel chains whole.
std::vector<uint32_t> BranchOrder(const Structure& structure, const std::vector<uint32_t>& nodes,
                                  const std::vector<uint64_t>& signatures) {
  std::vector<uint32_t> arrived(nodes.size());
  std::vector<uint32_t> ready;
  const auto sort_from = [&](size_t first) {
    std::sort(ready.begin() + first, ready.end(), [&](uint32_t a, uint32_t b) {
      return std::tie(signatures[a], a) > std::tie(signatures[b], b);
    });
  };
  for (const uint32_t node : nodes) {
    if (structure.EdgesInto(node).empty()) ready.push_back(node);
  }
  sort_from(0);
  std::vector<uint32_t> order;
  while (!ready.empty()) {
    order.push_back(ready.back());
    ready.pop_back();
    const size_t waiting = ready.size();
    for (const uint32_t edge : structure.EdgesOutOf(order.back())) {
      const uint32_t next = structure.To(edge);
      if (++arrived[structure.SiblingIndex(next)] == structure.EdgesInto(next).size()) {
        ready.push_back(next);
      }
    }
    sort_from(waiting);
  }
  return order;
}

// Counts repeats too, so that of two foldings with the same nodes the simpler wins.
size_t ShownBlocks(const std::vector<Block>& blocks) {
  size_t shown = blocks.size();
  for (const Block& block : blocks) shown += ShownBlocks(block.parts);
  return shown;
}

}  // namespace

Folding Unfolded(const Structure& structure) {
  Folding folding(structure.scopes().size());
  for (uint32_t scope = 0; scope < folding.size(); ++scope) {
    auto& [order, blocks] = folding[scope];
    order = structure.Order(scope);
    if (order.size() < structure.scopes()[scope].nodes.size())
      order = structure.scopes()[scope].nodes;
    blocks.reserve(order.size());
    for (uint32_t place = 0; place < order.size(); ++place) blocks.push_back({.begin = place});
  }
  return folding;
}

Folding Fold(const Structure& structure) {
  const std::vector<uint64_t> signatures = Signatures(structure);
  Folding folding = Unfolded(structure);
  for (FoldedScope& best : folding) {
    if (best.order.size() < 2) continue;
    std::vector<std::vector<uint32_t>> orders = {best.order,
                                                 BranchOrder(structure, best.order, signatures)};
    if (orders.back().size() < best.order.size()) continue;  // a cycle
    orders.push_back(LevelOrder(structure, best.order, signatures));
    orders.erase(std::unique(orders.begin(), orders.end()), orders.end());
    for (std::vector<uint32_t>& order : orders) {
      std::vector<Block> blocks = fold::FoldInOrder(structure, order, signatures);
      const bool first = &order == orders.data();
      if (first || ShownBlocks(blocks) < ShownBlocks(best.blocks)) {
        best = {std::move(order), std::move(blocks)};
      }
    }
  }
  return folding;
}

Folding FoldIfLarge(const Structure& structure) {
  return structure.node_count() > kMostNodesShownWhole ? Fold(structure) : Unfolded(structure);
}

}  // namespace gpugraph
