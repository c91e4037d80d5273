#include "client/cpp/conditional.h"

#include "core/base/text.h"

namespace gpugraph::client {
namespace {

absl::Status NotConditional(const std::string& node) {
  return With(Invalid(Quote(node), " is not a conditional node."), Detail::kNode, node);
}

}  // namespace

absl::StatusOr<Conditional> Conditional::Add(const std::shared_ptr<GraphLink>& graph,
                                             const std::string& parent, uint32_t body_index,
                                             const v1::Node& node) {
  if (!node.has_conditional()) return NotConditional(node.name());
  GG_RETURN_IF_ERROR(graph->Edit(Edits().AddNode(parent, body_index, node)).status());
  return Conditional(graph, node.name(), node.conditional().type(),
                     node.conditional().bodies_size());
}

absl::StatusOr<Conditional> Conditional::Open(const std::shared_ptr<GraphLink>& graph,
                                              const std::string& name) {
  GG_ASSIGN_OR_RETURN(const auto node, ReadNode(graph->connection(), graph->ref(), name));
  if (!node.has_conditional()) return NotConditional(name);
  return Conditional(graph, name, node.conditional().type(), node.bodies_size());
}

absl::StatusOr<v1::Update> Conditional::AddNode(uint32_t body_index, v1::Node node) const {
  return graph_->Edit(Edits().AddNode(name_, body_index, std::move(node)));
}

absl::StatusOr<Conditional> Conditional::AddConditional(uint32_t body_index,
                                                        const v1::Node& node) const {
  return Add(graph_, name_, body_index, node);
}

absl::StatusOr<v1::Topology> Conditional::Counts(uint32_t body_index) const {
  GG_ASSIGN_OR_RETURN(const auto node, ReadNode(graph_->connection(), graph_->ref(), name_));
  if (std::cmp_less(body_index, node.bodies_size())) return node.bodies(body_index);
  return With(Invalid(Quote(name_), " has no body ", body_index, ". Its last is body ",
                      node.bodies_size() - 1, "."),
              Detail::kNode, name_);
}

}  // namespace gpugraph::client
