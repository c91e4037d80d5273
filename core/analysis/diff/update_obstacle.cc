#include "core/analysis/diff/update_obstacle.h"

#include <deque>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/analysis/diff/side.h"
#include "core/base/text.h"
#include "core/model/describe.h"
#include "core/model/structure.h"

namespace gpugraph {
namespace {

// Each rule gives the words that follow the name of the second graph's node.
using Obstacle = std::optional<std::string>;

Obstacle KernelRule(const v1::KernelParameters& was, const v1::KernelParameters& is) {
  if (was.attributes().cooperative() != is.attributes().cooperative()) {
    return "changes whether its launch is cooperative";
  }
  return std::nullopt;
}

// What the driver sees of one graph's memory.
class Operands {
 public:
  explicit Operands(const v1::Snapshot& snapshot) : named_(!NamedAfterWork(snapshot)) {
    for (const v1::SnapshotBuffer& buffer : snapshot.buffers()) {
      if (buffer.memory() == v1::MEMORY_KIND_GRAPH) graph_memory_.insert(buffer.name());
    }
  }

  bool IsGraphMemory(const v1::MemoryRef& memory) const {
    return graph_memory_.contains(memory.buffer());
  }

  bool SameKind(const v1::CopySideParameters& ours, const Operands& other,
                const v1::CopySideParameters& theirs) const {
    return ours.is_array() == theirs.is_array() &&
           IsGraphMemory(ours.memory()) == other.IsGraphMemory(theirs.memory());
  }

  // Each graph's own memory has addresses of its own. A dump's regions cannot be told apart.
  bool SamePlace(const v1::CopySideParameters& ours, const Operands& other,
                 const v1::CopySideParameters& theirs) const {
    const auto layout = [](const v1::CopySideParameters& side) {
      return std::tuple(side.pitch(), side.y_size(), side.position().SerializeAsString());
    };
    return layout(ours) == layout(theirs) && !IsGraphMemory(ours.memory()) &&
           (!named_ || !other.named_ ||
            ours.memory().SerializeAsString() == theirs.memory().SerializeAsString());
  }

 private:
  bool named_;
  absl::flat_hash_set<absl::string_view> graph_memory_;
};

struct BothOperands {
  Operands was;
  Operands is;
};

Obstacle MemcpyRule(const v1::MemcpyParameters& was, const v1::MemcpyParameters& is,
                    const BothOperands& memory) {
  if (was.direction() != is.direction() ||
      !memory.was.SameKind(was.source(), memory.is, is.source()) ||
      !memory.was.SameKind(was.destination(), memory.is, is.destination())) {
    return "copies between other kinds of memory";
  }
  const auto has_rows = [](const v1::Extent& size) {
    return size.height() > 1 || size.depth() > 1;
  };
  if (!has_rows(was.extent()) && !has_rows(is.extent())) return std::nullopt;
  if (was.extent().SerializeAsString() != is.extent().SerializeAsString() ||
      !memory.was.SamePlace(was.source(), memory.is, is.source()) ||
      !memory.was.SamePlace(was.destination(), memory.is, is.destination())) {
    return "changes the shape or an address of a 2D or 3D copy";
  }
  return std::nullopt;
}

// A 1D memset may also be refused, if its new size does not fit the work planned for the old one.
Obstacle MemsetRule(const v1::MemsetParameters& was, const v1::MemsetParameters& is,
                    const BothOperands& memory) {
  if (memory.was.IsGraphMemory(was.memory()) || memory.is.IsGraphMemory(is.memory())) {
    return "is a memset of graph memory in one of the graphs";
  }
  if (was.height() <= 1 && is.height() <= 1) return std::nullopt;
  if (was.height() != is.height() || was.width() != is.width() || was.pitch() != is.pitch() ||
      was.element_size() != is.element_size()) {
    return "changes the shape of a 2D memset, where only the address and the value may change";
  }
  return std::nullopt;
}

Obstacle NodeRule(const v1::SnapshotNode& was, const v1::SnapshotNode& is,
                  const BothOperands& memory) {
  if (was.kind() != is.kind() || was.conditional().type() != is.conditional().type()) {
    return absl::StrCat("is of kind ", KindName(is), ", in the place of ", KindName(was), " ",
                        Quote(was.name()));
  }
  if (was.bodies_size() != is.bodies_size()) return "has another number of bodies";
  if (is.has_kernel()) return KernelRule(was.kernel(), is.kernel());
  if (is.has_memcpy()) return MemcpyRule(was.memcpy(), is.memcpy(), memory);
  if (is.has_memset()) return MemsetRule(was.memset(), is.memset(), memory);
  return std::nullopt;
}

// The nodes that nothing depends on. A spec's nodes are created in build order.
std::vector<uint32_t> ExitNodes(const Structure& structure, uint32_t scope) {
  const v1::Origin origin = structure.snapshot().info().origin();
  const bool as_declared = origin == v1::ORIGIN_IMPORTED || origin == v1::ORIGIN_RECORDED;
  std::vector<uint32_t> nodes =
      as_declared ? structure.scopes()[scope].nodes : structure.Order(scope);
  std::erase_if(nodes, [&](uint32_t node) { return !structure.EdgesOutOf(node).empty(); });
  return nodes;
}

class DriverPairing {
 public:
  DriverPairing(const v1::Snapshot& before, const v1::Snapshot& after)
      : was_(before),
        is_(after),
        memory_{Operands(before), Operands(after)},
        partner_(was_.node_count(), Structure::kNone),
        taken_(is_.node_count()) {}

  Obstacle Run() {
    Obstacle obstacle = PairScopes(Structure::kTopLevel, Structure::kTopLevel);
    for (; !obstacle && !waiting_.empty(); waiting_.pop_front()) {
      obstacle = Compare(waiting_.front(), partner_[waiting_.front()]);
    }
    return obstacle;
  }

 private:
  std::string Name(uint32_t node) const { return Quote(is_.node(node).name()); }

  // False if either already has another partner.
  bool Pair(uint32_t was, uint32_t is) {
    if (partner_[was] != Structure::kNone || taken_[is]) return partner_[was] == is;
    partner_[was] = is;
    taken_[is] = true;
    waiting_.push_back(was);
    return true;
  }

  Obstacle PairScopes(uint32_t was, uint32_t is) {
    const uint32_t container = is_.scopes()[is].container;
    const std::string scope =
        container == Structure::kNone ? "The graph" : "A body of " + Name(container);
    const size_t old_count = was_.scopes()[was].nodes.size();
    const size_t count = is_.scopes()[is].nodes.size();
    if (old_count != count) {
      return absl::StrCat(scope, " has ", Count(count, "node"), " instead of ", Grouped(old_count),
                          ".");
    }
    if (was_.Order(was).size() < count || is_.Order(is).size() < count) {
      return "A graph with a cycle cannot be instantiated.";
    }
    const std::vector<uint32_t> old_exits = ExitNodes(was_, was);
    const std::vector<uint32_t> exits = ExitNodes(is_, is);
    if (old_exits.size() != exits.size()) {
      return absl::StrCat(scope, " ends in ", Count(exits.size(), "node"), " instead of ",
                          Grouped(old_exits.size()), ".");
    }
    for (size_t i = 0; i < exits.size(); ++i) Pair(old_exits[i], exits[i]);
    return std::nullopt;
  }

  Obstacle PairDependencies(uint32_t was, uint32_t is) {
    const absl::Span<const uint32_t> old_edges = was_.EdgesInto(was);
    const absl::Span<const uint32_t> edges = is_.EdgesInto(is);
    if (old_edges.size() != edges.size()) {
      return absl::StrCat("depends on ", Count(edges.size(), "node"), " instead of ",
                          Grouped(old_edges.size()));
    }
    for (size_t i = 0; i < edges.size(); ++i) {
      const uint32_t from = is_.From(edges[i]);
      if (!Pair(was_.From(old_edges[i]), from)) {
        return absl::StrCat("depends on ", Name(from), ", which does not pair with ",
                            Quote(was_.node(was_.From(old_edges[i])).name()),
                            " of the first graph. The driver pairs nodes by the order of edges");
      }
      if (!diff::SameData(was_.edge(old_edges[i]), is_.edge(edges[i]))) {
        return absl::StrCat("depends on ", Name(from), " through another type of edge");
      }
    }
    return std::nullopt;
  }

  Obstacle Compare(uint32_t was, uint32_t is) {
    Obstacle obstacle = NodeRule(was_.node(was), is_.node(is), memory_);
    if (!obstacle) obstacle = PairDependencies(was, is);
    if (obstacle) return absl::StrCat(Name(is), " ", *obstacle, ".");
    for (int body = 0; !obstacle && body < is_.node(is).bodies_size(); ++body) {
      obstacle = PairScopes(was_.BodyScope(was, body), is_.BodyScope(is, body));
    }
    return obstacle;
  }

  const Structure was_;
  const Structure is_;
  const BothOperands memory_;
  std::vector<uint32_t> partner_;
  std::vector<bool> taken_;
  std::deque<uint32_t> waiting_;
};

}  // namespace

std::optional<std::string> UpdateObstacle(const v1::Snapshot& before, const v1::Snapshot& after) {
  return DriverPairing(before, after).Run();
}

}  // namespace gpugraph
