// A conditional node whose bodies are filled step by step.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client/cpp/graph_link.h"

namespace gpugraph::client {

// A view: the node belongs to its graph, and stays when this is dropped.
class Conditional {
 public:
  // Other nodes depend on it by this name, as on any node.
  const std::string& name() const { return name_; }
  v1::ConditionalType type() const { return type_; }
  uint32_t body_count() const { return body_count_; }

  // The node's dependencies must lie in the same body.
  absl::StatusOr<v1::Update> AddNode(uint32_t body_index, v1::Node node) const;
  absl::StatusOr<Conditional> AddConditional(uint32_t body_index, const v1::Node& node) const;
  // The body's own nodes, edges and roots, as the device reports them.
  absl::StatusOr<v1::Topology> Counts(uint32_t body_index) const;

 private:
  friend class Graph;

  Conditional(std::shared_ptr<GraphLink> graph, std::string name, v1::ConditionalType type,
              uint32_t body_count)
      : graph_(std::move(graph)), name_(std::move(name)), type_(type), body_count_(body_count) {}

  static absl::StatusOr<Conditional> Add(const std::shared_ptr<GraphLink>& graph,
                                         const std::string& parent, uint32_t body_index,
                                         const v1::Node& node);
  static absl::StatusOr<Conditional> Open(const std::shared_ptr<GraphLink>& graph,
                                          const std::string& name);

  std::shared_ptr<GraphLink> graph_;
  std::string name_;
  v1::ConditionalType type_;
  uint32_t body_count_;
};

}  // namespace gpugraph::client
