#include "core/device/replay/stepper.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/capsule/plan.h"
#include "core/model/describe.h"
#include "core/plan/serial_plan.h"

namespace gpugraph::capsule {
namespace {

// Their checksums make a reply of 2 MB.
constexpr uint64_t kMaxSteps = 250'000;
constexpr size_t kMaxKeptNodes = 4096;

void AddEdge(uint32_t from, uint32_t to, v1::Snapshot& plan) {
  v1::Edge& edge = *plan.add_edges();
  edge.set_from_id(from);
  edge.set_to_id(to);
}

v1::SnapshotNode& AddNode(v1::NodeKind kind, v1::Snapshot& plan) {
  v1::SnapshotNode& node = *plan.add_nodes();
  node.set_id(plan.nodes_size());
  node.set_kind(kind);
  return node;
}

}  // namespace

Stepper::Stepper(Inventory& inventory, const v1::Snapshot& plan, v1::Fault& fault)
    : inventory_(inventory), plan_(plan), fault_(fault), structure_(plan) {
  for (uint32_t scope = 0; scope < structure_.scopes().size(); ++scope) {
    orders_.push_back(structure_.Order(scope));
  }
  for (const v1::SnapshotBuffer& buffer : plan.buffers()) buffers_[buffer.name()] = &buffer;
  for (const v1::SnapshotNode& node : plan.nodes()) {
    if (node.has_conditional()) steered_[node.conditional().condition()] = &node;
  }
  slots_.set_name("[conditions]");
  slots_.set_memory(v1::MEMORY_KIND_HOST);
  slots_.set_type(v1::DATA_TYPE_U32);
  slots_.set_size_bytes((steered_.size() + 1) * sizeof(uint32_t));
}

Stepper::~Stepper() {
  kept_.clear();
  inventory_.DeleteBuffer(slots_.name());
}

absl::StatusOr<Stepper::Ending> Stepper::Walk(absl::Duration timeout, Visit visit) {
  kept_.clear();
  GG_RETURN_IF_ERROR(inventory_.CreateBuffer(slots_));
  for (const v1::Condition& one : plan_.conditions()) values_[one.name()] = one.default_value();
  deadline_ = absl::Now() + timeout;
  steps_ = 0;
  return WalkScope(Structure::kTopLevel, 0, visit);
}

absl::StatusOr<Stepper::Ending> Stepper::WalkScope(uint32_t scope, uint64_t pass, Visit visit) {
  if (absl::Now() > deadline_) return Ending::kCutShort;
  for (const uint32_t index : orders_[scope]) {
    const v1::SnapshotNode& node = plan_.nodes(index);
    Ending ending = Ending::kDone;
    if (node.kind() == v1::NODE_KIND_CHILD) {
      GG_ASSIGN_OR_RETURN(ending, WalkScope(structure_.BodyScope(index, 0), pass, visit));
    } else if (node.has_conditional()) {
      GG_ASSIGN_OR_RETURN(ending, WalkConditional(index, pass, visit));
    } else if (!node.disabled() && (node.has_kernel() || node.has_memcpy() || node.has_memset())) {
      if (steps_ == kMaxSteps || absl::Now() > deadline_) return Ending::kCutShort;
      GG_ASSIGN_OR_RETURN(const bool goes_on, visit({index, ++steps_, pass}));
      if (!goes_on) ending = Ending::kStopped;
    }
    if (ending != Ending::kDone) return ending;
  }
  return Ending::kDone;
}

absl::StatusOr<Stepper::Ending> Stepper::WalkConditional(uint32_t index, uint64_t pass,
                                                         Visit visit) {
  const v1::SnapshotNode& node = plan_.nodes(index);
  const v1::ConditionalParameters& how = node.conditional();
  const auto value = [&] { return values_[how.condition()]; };
  if (!IsLoop(node)) {
    const uint32_t body = how.type() == v1::CONDITIONAL_TYPE_SWITCH ? value()
                          : value() != 0                            ? 0
                                                                    : 1;
    if (body >= structure_.BodyCount(index)) return Ending::kDone;
    return WalkScope(structure_.BodyScope(index, body), pass, visit);
  }
  for (uint64_t next = 1; value() != 0; ++next) {
    GG_ASSIGN_OR_RETURN(const Ending ending,
                        WalkScope(structure_.BodyScope(index, 0), next, visit));
    if (ending != Ending::kDone) return ending;
    if (next == how.max_passes()) values_[how.condition()] = 0;
  }
  return Ending::kDone;
}

// With all that come before them in the plan, so that they keep their handles.
std::vector<std::string> Stepper::ConditionsFor(const v1::SnapshotNode& node) const {
  std::vector<std::string> names;
  std::vector<absl::string_view> given = ConditionsOf(node.kernel());
  for (const v1::Condition& condition : plan_.conditions()) {
    if (given.empty()) break;
    if (std::erase(given, condition.name()) != 0 || !node.kernel().built_in()) {
      names.push_back(condition.name());
    }
  }
  return names;
}

// The host cannot read a condition. So a conditional of ours follows the node, and each of its
// bodies leaves its own number, from 1, in the slot.
void Stepper::AddReader(const std::string& condition, uint32_t slot, uint32_t& last,
                        v1::Snapshot& alone) const {
  v1::Condition& declared = *alone.add_conditions();
  declared.set_name(condition);
  declared.set_default_value(values_.at(condition));
  const auto found = steered_.find(condition);
  if (found == steered_.end()) return;
  const bool by_index = found->second->conditional().type() == v1::CONDITIONAL_TYPE_SWITCH;

  v1::SnapshotNode& reader = AddNode(v1::NODE_KIND_CONDITIONAL, alone);
  reader.mutable_conditional()->set_type(by_index ? v1::CONDITIONAL_TYPE_SWITCH
                                                  : v1::CONDITIONAL_TYPE_IF);
  reader.mutable_conditional()->set_condition(condition);
  AddEdge(std::exchange(last, reader.id()), reader.id(), alone);
  for (int body = 0; body < (by_index ? found->second->bodies_size() : 1); ++body) {
    reader.add_bodies();
    v1::SnapshotNode& marker = AddNode(v1::NODE_KIND_KERNEL, alone);
    marker.set_parent_id(reader.id());
    marker.set_body_index(body);
    *marker.mutable_kernel() =
        FillKernel(ScalarFromBits(body + 1, v1::DATA_TYPE_U32), slots_.name(), slot);
  }
}

v1::Snapshot Stepper::PlanAlone(const v1::SnapshotNode& node) const {
  v1::Snapshot alone;
  v1::SnapshotNode& only = *alone.add_nodes() = node;
  only.set_id(1);
  only.clear_parent_id();
  only.clear_body_index();
  const auto declare = [&](const std::string& name) {
    v1::SnapshotBuffer& buffer = *alone.add_buffers() = *buffers_.at(name);
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH) buffer.set_memory(v1::MEMORY_KIND_DEVICE);
  };
  for (const v1::Access& access : DeclaredAccesses(node)) declare(access.name());
  for (const v1::ArgumentValue& argument : node.kernel().args()) {
    for (const v1::InnerPointer& pointer : PointersIn(argument)) declare(pointer.memory().buffer());
  }
  *alone.add_buffers() = slots_;
  uint32_t last = only.id();
  uint32_t slot = 0;
  for (const std::string& condition : ConditionsFor(node)) {
    AddReader(condition, slot, last, alone);
    slot += steered_.count(condition);
  }
  return alone;
}

absl::Status Stepper::Run(const Step& step) {
  const v1::SnapshotNode& node = plan_.nodes(step.node);
  const std::vector<std::string> conditions = ConditionsFor(node);
  std::vector<uint32_t> key = {step.node};
  for (const std::string& condition : conditions) key.push_back(values_.at(condition));
  if (step.pass == 0 || kept_.size() == kMaxKeptNodes) kept_.clear();
  Alone& alone = kept_[key];
  if (alone.built == nullptr) {
    alone.plan = PlanAlone(node);
    GG_ASSIGN_OR_RETURN(alone.built, BuiltGraph::Build(inventory_, alone.plan));
  }
  GG_ASSIGN_OR_RETURN(const Inventory::Buffer* slots, inventory_.FindBuffer(slots_.name()));
  auto* slot = native::FromHandle<uint32_t*>(slots->memory->handle());
  v1::LaunchResult unused;
  absl::Status status = alone.built->Launch(alone.plan, 1, absl::InfiniteDuration(), unused);
  if (DetailOf(status, Detail::kReason) == kKernelFault) fault_.set_node(node.name());
  for (const std::string& condition : conditions) {
    const auto found = steered_.find(condition);
    if (found == steered_.end()) continue;
    const uint32_t mark = std::exchange(*slot++, 0);
    // For a SWITCH, no mark becomes a number past its last body.
    values_[condition] =
        mark - (found->second->conditional().type() == v1::CONDITIONAL_TYPE_SWITCH);
  }
  return status;
}

}  // namespace gpugraph::capsule
