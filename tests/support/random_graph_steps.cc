#include "tests/support/random_graph_steps.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace gpugraph::test {
namespace {

// Its name, "owner.role", is what tells it from a loose node.
void AddTied(const std::string& owner, const char* role, v1::Node node, NodeList& nodes) {
  node.set_name(absl::StrCat(owner, ".", role));
  *nodes.Add() = std::move(node);
}

}  // namespace

bool IsLoose(const v1::Node& node) {
  return !absl::StrContains(node.name(), ".") && !node.has_conditional();
}

bool Steers(const v1::Node& node, const v1::Node& conditional) {
  return absl::StartsWith(node.name(), conditional.name() + ".");
}

RandomSteps::RandomSteps(Dice dice, const RandomGraphOptions& options, const v1::GraphSpec& spec)
    : dice_(dice), options_(options), work_(dice, options, spec) {
  ForEachNode(spec.nodes(), [&](const v1::Node& node) { names_.insert(node.name()); });
  for (const v1::BufferSpec& buffer : spec.buffers()) names_.insert(buffer.name());
  for (const v1::Condition& condition : spec.conditions()) names_.insert(condition.name());
}

std::string RandomSteps::FreshName(const std::string& prefix) {
  while (true) {
    std::string name = absl::StrCat(prefix, ++next_name_);
    if (!names_.contains(name)) return name;
  }
}

void RandomSteps::Add(int steps, Nesting nesting, NodeList& nodes) {
  for (int step = 0; step < steps; ++step) AddStep(nesting, nodes);
}

void RandomSteps::AddLoose(v1::Node node, NodeList& nodes) {
  node.set_name(FreshName("n"));
  if (!nodes.empty() && dice_.OneIn(8)) node.add_after(dice_.Among(nodes).name());
  *nodes.Add() = std::move(node);
}

void RandomSteps::AddStep(Nesting nesting, NodeList& nodes) {
  const bool may_nest = nesting.depth < options_.depth;
  if (options_.conditionals && may_nest && !nesting.in_child && dice_.OneIn(7)) {
    return AddConditional(nesting, nodes);
  }
  if (options_.graph_memory && nesting.depth == 0 && dice_.OneIn(16)) return AddGraphMemory(nodes);
  v1::Node node;
  if (options_.children && may_nest && dice_.OneIn(10)) {
    NodeList& body = *node.mutable_child()->mutable_nodes();
    Add(dice_.Between(1, 4), nesting.Inside(node), body);
  } else if (options_.empty_and_host_nodes && dice_.OneIn(10)) {
    node.mutable_empty();
    if (!nesting.in_conditional && dice_.OneIn(2)) node.mutable_host();
  } else {
    node = work_.Any(nesting.in_conditional);
    node.set_disabled(dice_.OneIn(20));
  }
  AddLoose(std::move(node), nodes);
}

void RandomSteps::AddConditional(Nesting nesting, NodeList& nodes) {
  v1::Node node;
  node.set_name(FreshName("n"));
  const std::string& name = node.name();
  v1::Condition& declared = *declarations_.add_conditions();
  declared.set_name(FreshName("c"));
  v1::Argument condition;
  condition.set_condition(declared.name());
  // Only this depth's conditionals write the counter, so no body can keep a loop from ending.
  const v1::Argument counter = RangeArgument(options_.name + ".counters", nesting.depth, 1);
  v1::Conditional& conditional = *node.mutable_conditional();
  conditional.set_condition(declared.name());
  conditional.set_type(static_cast<v1::ConditionalType>(dice_.Between(1, 3)));

  uint64_t bodies = 1;
  v1::Node go_on;
  if (conditional.type() == v1::CONDITIONAL_TYPE_IF) {
    bodies = dice_.Between(1, 2);
    const char* test = dice_.OneIn(2) ? "set_if_less" : "set_if_greater";
    AddTied(name, "test", BuiltinNode(test, {work_.OneElement(), work_.SmallNumber(), condition}),
            nodes);
  } else if (conditional.type() == v1::CONDITIONAL_TYPE_SWITCH) {
    bodies = dice_.Between(1, 4);
    AddTied(name, "choose", BuiltinNode("fill", {work_.SmallNumber(), counter}), nodes);
    AddTied(name, "test", BuiltinNode("set_condition", {counter, condition}), nodes);
  } else {
    go_on = BuiltinNode("set_if_less", {counter, work_.SmallNumber(), condition});
    AddTied(name, "reset", BuiltinNode("fill", {NumberArgument(0), counter}), nodes);
    if (nesting.depth == 0 && dice_.OneIn(2)) {
      declared.set_default_value(1);
    } else {
      AddTied(name, "test", go_on, nodes);
    }
  }
  for (uint64_t body = 0; body < bodies; ++body) {
    NodeList& inner = *conditional.add_bodies()->mutable_nodes();
    Add(dice_.Between(0, 3), nesting.Inside(node), inner);
    if (!go_on.has_kernel()) continue;
    AddTied(name, "count", BuiltinNode("increment", {counter}), inner);
    AddTied(name, "again", go_on, inner);
  }
  *nodes.Add() = std::move(node);
}

void RandomSteps::AddGraphMemory(NodeList& nodes) {
  v1::BufferSpec& buffer = *declarations_.add_buffers();
  buffer.set_name(FreshName("tmp"));
  buffer.set_type(v1::DATA_TYPE_I32);
  buffer.set_count(kRandomBufferBytes / sizeof(int32_t));
  buffer.set_memory(v1::MEMORY_KIND_GRAPH);
  const std::string& name = buffer.name();
  v1::Node node;
  node.mutable_alloc()->set_buffer(name);
  AddTied(name, "alloc", node, nodes);
  AddTied(name, "fill", BuiltinNode("iota", {RangeArgument(name, 0, buffer.count())}), nodes);
  work_.Lend(buffer);
  Add(dice_.Between(1, 4), {}, nodes);
  work_.TakeBack();
  // So that what happened to it shows in a buffer that lasts.
  const v1::Argument total =
      RangeArgument(options_.name + ".data0", dice_.Below(buffer.count()), 1);
  AddTied(name, "keep", BuiltinNode("sum", {RangeArgument(name, 0, buffer.count()), total}), nodes);
  node.mutable_free()->set_buffer(name);
  AddTied(name, "free", node, nodes);
}

}  // namespace gpugraph::test
