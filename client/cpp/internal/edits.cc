#include "client/cpp/edits.h"

#include <utility>

namespace gpugraph::client {

Edits& Edits::ExpectRevision(uint64_t revision) {
  request_.set_expected_revision(revision);
  return *this;
}

Edits& Edits::AddNode(v1::Node node) { return AddNode("", 0, std::move(node)); }

Edits& Edits::AddNode(const std::string& parent, uint32_t body_index, v1::Node node) {
  v1::AddNodes& add = *request_.add_edits()->mutable_add_nodes();
  add.set_parent(parent);
  add.set_body_index(body_index);
  *add.add_nodes() = std::move(node);
  return *this;
}

Edits& Edits::RemoveNode(const std::string& node) {
  request_.add_edits()->set_remove_node(node);
  return *this;
}

Edits& Edits::SetNode(v1::Node node) {
  *request_.add_edits()->mutable_set_node() = std::move(node);
  return *this;
}

Edits& Edits::SetEnabled(const std::string& node, bool enabled) {
  v1::SetEnabled& set = *request_.add_edits()->mutable_set_enabled();
  set.set_node(node);
  set.set_enabled(enabled);
  return *this;
}

Edits& Edits::AddEdge(const std::string& from, const std::string& to, v1::EdgePort port,
                      v1::EdgeType type) {
  v1::NamedEdge& edge = *request_.add_edits()->mutable_add_edge();
  edge.set_from_node(from);
  edge.set_to_node(to);
  edge.set_from_port(port);
  edge.set_type(type);
  return *this;
}

Edits& Edits::RemoveEdge(const std::string& from, const std::string& to) {
  v1::NamedEdge& edge = *request_.add_edits()->mutable_remove_edge();
  edge.set_from_node(from);
  edge.set_to_node(to);
  return *this;
}

Edits& Edits::AddVariable(const std::string& name, const Number& value) {
  *request_.add_edits()->mutable_add_variable() = VariableOf(name, value);
  return *this;
}

Edits& Edits::SetVariable(const std::string& name, const Number& value) {
  *request_.add_edits()->mutable_set_variable() = VariableOf(name, value);
  return *this;
}

Edits& Edits::AddCondition(const std::string& name, uint32_t default_value) {
  *request_.add_edits()->mutable_add_condition() = ConditionOf(name, default_value);
  return *this;
}

Edits& Edits::AddBuffer(v1::BufferSpec buffer) {
  *request_.add_edits()->mutable_add_buffer() = std::move(buffer);
  return *this;
}

Edits& Edits::Bind(const std::string& name, const std::string& buffer) {
  v1::BindBuffer& bind = *request_.add_edits()->mutable_bind_buffer();
  bind.set_name(name);
  bind.set_buffer(buffer);
  return *this;
}

Edits& Edits::Add(v1::Edit edit) {
  *request_.add_edits() = std::move(edit);
  return *this;
}

}  // namespace gpugraph::client
