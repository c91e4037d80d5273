// Edits are applied here by hand, so that the result is a reference for the real editor.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/random_graph.h"
#include "tests/support/random_graph_steps.h"

namespace gpugraph::test {
namespace {

struct NodePlace {
  v1::Node& node() const { return (*siblings)[index]; }

  NodeList* siblings;
  int index;
  Nesting nesting;
};

void ListPlaces(NodeList& nodes, Nesting nesting, std::vector<NodePlace>& places) {
  for (int i = 0; i < nodes.size(); ++i) {
    places.push_back({&nodes, i, nesting});
    for (int body = 0; body < BodyCount(nodes[i]); ++body) {
      ListPlaces(BodyOf(nodes[i], body), nesting.Inside(nodes[i]), places);
    }
  }
}

void ForgetDependency(const std::string& name, v1::Node& node) {
  auto& after = *node.mutable_after();
  auto& dependencies = *node.mutable_dependencies();
  after.erase(std::remove(after.begin(), after.end(), name), after.end());
  dependencies.erase(std::remove_if(dependencies.begin(), dependencies.end(),
                                    [&](const v1::Dependency& d) { return d.node() == name; }),
                     dependencies.end());
}

bool IsLooseWork(const v1::Node& node) {
  return IsLoose(node) && (node.has_kernel() || node.has_memcpy() || node.has_memset());
}

// Each change adds its edits to the batch, or none if the spec offers no chance for it.
class RandomBatch {
 public:
  RandomBatch(Dice dice, const RandomGraphOptions& options, v1::GraphSpec& spec)
      : dice_(dice), options_(options), spec_(spec) {}

  google::protobuf::RepeatedPtrField<v1::Edit> Make() && {
    // Single changes are the likeliest, as only they are often updated in place or appended.
    const int size = dice_.OneIn(2) ? 1 : dice_.Between(2, 4);
    constexpr void (RandomBatch::* kChanges[])() = {
        &RandomBatch::Append,     &RandomBatch::AddToBody,   &RandomBatch::Remove,
        &RandomBatch::Replace,    &RandomBatch::Toggle,      &RandomBatch::AddEdge,
        &RandomBatch::RemoveEdge, &RandomBatch::AddVariable, &RandomBatch::SetVariable,
        &RandomBatch::Bind};
    while (edits_.size() < size) (this->*dice_.Among(kChanges))();
    return std::move(edits_);
  }

 private:
  template <typename Predicate>
  std::optional<NodePlace> Pick(Predicate fits) {
    std::vector<NodePlace> places;
    ListPlaces(*spec_.mutable_nodes(), {}, places);
    std::erase_if(places, [&](const NodePlace& place) { return !fits(place.node()); });
    if (places.empty()) return std::nullopt;
    return dice_.Among(places);
  }

  void AddSteps(v1::AddNodes edit, Nesting nesting, NodeList& nodes) {
    const int old_size = nodes.size();
    RandomSteps steps(dice_, options_, spec_);
    steps.Add(dice_.Between(1, 3), nesting, nodes);
    const v1::GraphSpec& declared = steps.declarations();
    for (const auto& buffer : declared.buffers()) *edits_.Add()->mutable_add_buffer() = buffer;
    for (const auto& each : declared.conditions()) *edits_.Add()->mutable_add_condition() = each;
    spec_.MergeFrom(declared);
    edit.mutable_nodes()->Add(nodes.begin() + old_size, nodes.end());
    *edits_.Add()->mutable_add_nodes() = std::move(edit);
  }

  void Append() { AddSteps({}, {}, *spec_.mutable_nodes()); }

  void AddToBody() {
    const auto place = Pick([](const v1::Node& node) { return BodyCount(node) > 0; });
    if (!place) return;
    v1::Node& parent = place->node();
    v1::AddNodes edit;
    edit.set_parent(parent.name());
    edit.set_body_index(dice_.Below(BodyCount(parent)));
    AddSteps(edit, place->nesting.Inside(parent), BodyOf(parent, edit.body_index()));
  }

  void Remove() {
    const auto place =
        Pick([](const v1::Node& node) { return IsLoose(node) || node.has_conditional(); });
    if (!place) return;
    const v1::Node removed = place->node();
    NodeList& siblings = *place->siblings;
    for (int i = place->index; i >= 0; --i) {
      if (i != place->index && !Steers(siblings[i], removed)) continue;
      const std::string name = siblings[i].name();
      edits_.Add()->set_remove_node(name);
      siblings.DeleteSubrange(i, 1);
      for (v1::Node& sibling : siblings) ForgetDependency(name, sibling);
    }
  }

  void Replace() {
    const auto place = Pick(IsLoose);
    if (!place) return;
    v1::Node edit = RandomWork(dice_, options_, spec_).Any(place->nesting.in_conditional);
    v1::Node& node = place->node();
    edit.set_name(node.name());
    node.clear_operation();
    node.MergeFrom(edit);
    *edits_.Add()->mutable_set_node() = std::move(edit);
  }

  void Toggle() {
    const auto place = Pick(IsLooseWork);
    if (!place) return;
    v1::SetEnabled& edit = *edits_.Add()->mutable_set_enabled();
    edit.set_node(place->node().name());
    edit.set_enabled(place->node().disabled());
    place->node().set_disabled(!edit.enabled());
  }

  // Always from an earlier sibling, so that there is no cycle.
  void AddEdge() {
    const auto place = Pick([](const v1::Node& node) { return node.dependencies().empty(); });
    if (!place || place->index == 0) return;
    const std::string& from = (*place->siblings)[dice_.Below(place->index)].name();
    if (std::ranges::count(place->node().after(), from) != 0) return;
    place->node().add_dependencies()->set_node(from);
    v1::NamedEdge& edit = *edits_.Add()->mutable_add_edge();
    edit.set_from_node(from);
    edit.set_to_node(place->node().name());
  }

  void RemoveEdge() {
    const auto place =
        Pick([](const v1::Node& node) { return node.after_size() + node.dependencies_size() > 0; });
    if (!place) return;
    v1::Node& to = place->node();
    v1::NamedEdge& edit = *edits_.Add()->mutable_remove_edge();
    edit.set_from_node(to.dependencies().empty() ? to.after(0) : to.dependencies(0).node());
    edit.set_to_node(to.name());
    ForgetDependency(edit.from_node(), to);
  }

  void AddVariable() {
    if (!options_.variables) return;
    v1::Variable& edit = *edits_.Add()->mutable_add_variable();
    edit.set_name(absl::StrCat("v", spec_.variables_size()));
    edit.mutable_value()->set_integer(dice_.Below(4));
    *spec_.add_variables() = edit;
  }

  void SetVariable() {
    if (spec_.variables().empty()) return;
    v1::Variable& variable = *spec_.mutable_variables(dice_.Below(spec_.variables_size()));
    variable.mutable_value()->set_integer(dice_.Below(4));
    *edits_.Add()->mutable_set_variable() = variable;
  }

  void Bind() {
    const uint64_t number = dice_.Below(options_.host_buffers ? 4 : 3);
    v1::BindBuffer& edit = *edits_.Add()->mutable_bind_buffer();
    edit.set_name(absl::StrCat(options_.name, ".data", number));
    edit.set_buffer(edit.name());
    if (spec_.mutable_bindings()->erase(edit.name()) != 0) return;
    edit.set_buffer(absl::StrCat(options_.name, ".spare", number));
    (*spec_.mutable_bindings())[edit.name()] = edit.buffer();
  }

  Dice dice_;
  const RandomGraphOptions& options_;
  v1::GraphSpec& spec_;
  google::protobuf::RepeatedPtrField<v1::Edit> edits_;
};

}  // namespace

google::protobuf::RepeatedPtrField<v1::Edit> RandomEdits(std::mt19937_64& random,
                                                         const RandomGraphOptions& options,
                                                         v1::GraphSpec& spec) {
  return RandomBatch(Dice(random), options, spec).Make();
}

}  // namespace gpugraph::test
