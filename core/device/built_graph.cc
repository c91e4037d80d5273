#include "core/device/built_graph.h"

#include <algorithm>

#include "core/base/duration.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/plan_change.h"
#include "core/model/describe.h"
#include "core/native/timed_runs.h"

namespace gpugraph {
namespace {

bool HoldsMemoryNodes(const Structure& part, uint32_t container) {
  const std::vector<uint32_t>& nodes = part.scopes()[part.BodyScope(container, 0)].nodes;
  return std::ranges::any_of(nodes, [&](uint32_t index) {
    const v1::SnapshotNode& node = part.node(index);
    return node.has_allocation() ||
           (node.kind() == v1::NODE_KIND_CHILD && HoldsMemoryNodes(part, index));
  });
}

}  // namespace

absl::Status AtNode(const v1::SnapshotNode& node, const absl::Status& status) {
  if (status.ok()) return status;
  return With(
      WithMessage(status, absl::StrCat("Node ", Quote(node.name()), ": ", status.message())),
      Detail::kNode, node.name());
}

absl::StatusOr<std::unique_ptr<BuiltGraph>> BuiltGraph::Build(Inventory& inventory,
                                                              const v1::Snapshot& plan) {
  GG_ASSIGN_OR_RETURN(auto graph, inventory.device().CreateGraph());
  std::unique_ptr<BuiltGraph> built(new BuiltGraph(inventory, std::move(graph)));
  GG_RETURN_IF_ERROR(built->Append(plan));
  return built;
}

absl::Status BuiltGraph::Append(const v1::Snapshot& part) {
  GG_RETURN_IF_ERROR(Declare(part));
  GG_RETURN_IF_ERROR(guards_.Reserve(part));
  first_index_of_part_ = nodes_.size();
  nodes_.resize(nodes_.size() + part.nodes_size());
  for (const v1::SnapshotNode& node : part.nodes()) index_of_id_.Add(node.id());
  // Edges from earlier parts are not in the part's Structure, so all are grouped here.
  edges_by_target_.assign(part.edges().pointer_begin(), part.edges().pointer_end());
  std::ranges::stable_sort(edges_by_target_, {}, &v1::Edge::to_id);
  absl::Status status = BuildScope(Structure(part), Structure::kTopLevel, graph_->handle());
  edges_by_target_ = std::vector<const v1::Edge*>();
  return status;
}

absl::Status BuiltGraph::BuildScope(const Structure& part, uint32_t scope, native::Handle body) {
  for (const uint32_t index : part.Order(scope)) GG_RETURN_IF_ERROR(BuildNode(part, index, body));
  return absl::OkStatus();
}

absl::Status BuiltGraph::BuildNode(const Structure& part, uint32_t index, native::Handle body) {
  const v1::SnapshotNode& planned = part.node(index);
  absl::StatusOr<native::Node> node = linker_.Link(planned);
  if (!node.ok()) return AtNode(planned, node.status());

  auto* child = std::get_if<native::Child>(&*node);
  const bool body_first = child != nullptr && HoldsMemoryNodes(part, index);
  if (body_first) {
    GG_ASSIGN_OR_RETURN(child->body, graph_->CreateBody());
    GG_RETURN_IF_ERROR(BuildScope(part, part.BodyScope(index, 0), child->body));
  }

  absl::InlinedVector<native::Dependency, 4> dependencies;
  for (const v1::Edge* edge :
       std::ranges::equal_range(edges_by_target_, planned.id(), {}, &v1::Edge::to_id)) {
    dependencies.push_back(
        {HandleOf(edge->from_id()), edge->from_port(), edge->to_port(), edge->type()});
  }
  const absl::StatusOr<native::Handle> handle = guards_.AddNode(body, dependencies, planned, *node);
  if (!handle.ok()) return AtNode(planned, handle.status());

  Built& built = nodes_[first_index_of_part_ + index];
  built.handle = *handle;
  built.id = planned.id();
  if (child != nullptr) built.bodies = {child->body};
  if (const auto* conditional = std::get_if<native::Conditional>(&*node)) {
    built.bodies.assign(conditional->bodies.begin(), conditional->bodies.end());
  }
  if (const auto* alloc = std::get_if<native::Alloc>(&*node)) {
    linker_.SetGraphMemoryAddress(planned.allocation().buffer(), alloc->address);
  }
  for (size_t i = 0; i < built.bodies.size() && !body_first; ++i) {
    GG_RETURN_IF_ERROR(BuildScope(part, part.BodyScope(index, i), built.bodies[i]));
  }
  if (!IsLoop(planned)) return absl::OkStatus();
  dependencies.clear();
  for (const uint32_t last : LastInPass(part, index)) {
    dependencies.push_back({HandleOf(part.node(last).id())});
  }
  return AtNode(planned, guards_.Close(*handle, dependencies));
}

absl::Status BuiltGraph::Instantiate(const v1::Snapshot& plan) {
  if (instantiated_) return absl::OkStatus();
  native::Handle culprit = 0;
  absl::Status status = graph_->Instantiate(culprit);
  for (const v1::SnapshotNode& node : plan.nodes()) {
    if (culprit != 0 && HandleOf(node.id()) == culprit) status = AtNode(node, status);
    if (status.ok() && IsSwitchedOff(node)) {
      status = AtNode(node, graph_->SetEnabled(HandleOf(node.id()), false));
    }
  }
  instantiated_ = status.ok();
  if (!instantiated_) DropInstance();
  return status;
}

void BuiltGraph::DropInstance() {
  graph_->DropInstance();
  instantiated_ = false;
}

absl::Status BuiltGraph::SetNodes(absl::Span<const Change> changes) {
  for (const Change& change : changes) {
    if (!change.parameters) continue;
    GG_ASSIGN_OR_RETURN(const native::Node node, linker_.Link(*change.node));
    GG_RETURN_IF_ERROR(AtNode(*change.node, graph_->SetNode(HandleOf(change.node->id()), node)));
  }
  return absl::OkStatus();
}

absl::Status BuiltGraph::UpdateInstance(absl::Span<const Change> changes) {
  bool updated_all = false;
  for (const Change& change : changes) {
    const native::Handle handle = HandleOf(change.node->id());
    if (change.parameters && !updated_all) {
      GG_ASSIGN_OR_RETURN(const native::Node node, linker_.Link(*change.node));
      // A node's own setter refuses some changes that an update of the whole graph takes.
      updated_all = !graph_->UpdateNode(handle, node).ok();
      if (updated_all) GG_RETURN_IF_ERROR(AtNode(*change.node, graph_->UpdateAll()));
    }
    if (change.enabled) {
      GG_RETURN_IF_ERROR(
          AtNode(*change.node, graph_->SetEnabled(handle, !change.node->disabled())));
    }
  }
  return absl::OkStatus();
}

absl::Status BuiltGraph::Launch(const v1::Snapshot& plan, uint32_t repeat, absl::Duration timeout,
                                v1::LaunchResult& result) {
  GG_RETURN_IF_ERROR(Instantiate(plan));
  const Linker::Clock::time_point start = Linker::Clock::now();
  absl::StatusOr<absl::Duration> time;
  GG_RETURN_IF_ERROR(
      guards_.Watch(timeout, [&] { return (time = graph_->Launch(repeat)).status(); }));
  guards_.AddLoops(result);
  result.set_repeat(repeat);
  *result.mutable_device_time() = ToProto(*time);
  for (const auto& [id, when] : linker_.host_times()) {
    v1::HostMark& mark = *result.add_host_marks();
    mark.set_node(plan.nodes(index_of_id_.Find(id)).name());
    *mark.mutable_time() = ToProto(absl::FromChrono(*when - start));
  }
  return absl::OkStatus();
}

absl::Status BuiltGraph::Time(const v1::Snapshot& plan, uint32_t launches, absl::Duration timeout,
                              v1::Timeline& timeline) {
  absl::StatusOr<std::vector<std::vector<DeviceRun>>> timed;
  const absl::Status status = guards_.Watch(timeout, [&] {
    return (timed = graph_->Time(launches, [&] { return Instantiate(plan); })).status();
  });
  DropInstance();
  GG_RETURN_IF_ERROR(status);
  const auto indexes = IndexesByHandle();
  for (std::vector<DeviceRun>& runs : *timed) {
    // The driver may run something in a disabled node's place, and loops have their guards.
    std::erase_if(runs, [&](const DeviceRun& run) {
      return !indexes.contains(run.node) || plan.nodes(indexes.at(run.node)).disabled();
    });
    for (DeviceRun& run : runs) run.node = nodes_[indexes.at(run.node)].id;
    *timeline.add_launches() = TimedLaunchOf(std::move(runs));
  }
  return absl::OkStatus();
}

absl::flat_hash_map<native::Handle, uint32_t> BuiltGraph::IndexesByHandle() const {
  absl::flat_hash_map<native::Handle, uint32_t> indexes;
  indexes.reserve(nodes_.size());
  for (uint32_t index = 0; index < nodes_.size(); ++index) indexes[nodes_[index].handle] = index;
  return indexes;
}

}  // namespace gpugraph
