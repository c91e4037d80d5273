#include "server/contexts/workspace/graphs.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "core/base/arena.h"
#include "core/base/duration.h"
#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"
#include "core/base/uid.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"
#include "core/snapshot/summary.h"
#include "server/contexts/workspace/first_build.h"
#include "server/contexts/workspace/graph_size.h"

namespace gpugraph {
namespace {

absl::Status CheckHasSpec(const OwnedGraph& graph) {
  if (!graph.is_capsule()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(Quote(graph.id), " is a capsule, which cannot be changed or cloned."));
}

}  // namespace

absl::Status CheckRevision(const OwnedGraph& graph, uint64_t expected) {
  if (expected == 0 || expected == graph.revision) return absl::OkStatus();
  const absl::Status status = absl::AbortedError(absl::StrCat(
      Quote(graph.id), " is at revision ", graph.revision, ", not ", expected, ". Read it again."));
  return With(InField("expected_revision", status), Detail::kReason, kRevisionMismatch);
}

absl::StatusOr<OwnedGraph*> Graphs::Find(absl::string_view name, absl::string_view uid) {
  const absl::string_view id = ShortName(name);
  if (const auto found = graphs_.find(id); found != graphs_.end()) {
    GG_RETURN_IF_ERROR(CheckUid(name, found->second.record->uid(), uid));
    return &found->second;
  }
  return absl::NotFoundError(
      absl::StrCat("There is no graph ", Quote(id), ".", DidYouMeanKey(id, graphs_)));
}

absl::Status Graphs::CheckNewId(const std::string& id) const {
  GG_RETURN_IF_ERROR(CheckId(id, "graph"));
  if (graphs_.contains(id)) {
    return absl::AlreadyExistsError(
        absl::StrCat("The context already has a graph ", Quote(id), "."));
  }
  if (graphs_.size() < record_.limits().graphs) return absl::OkStatus();
  return PastLimit("The context is at its limit of " + Count(graphs_.size(), "graph"),
                   "--max-graphs");
}

absl::Status Graphs::Create(v1::GraphSpec& spec, bool instantiate,
                            v1::CreateGraphResponse& response) {
  GG_RETURN_IF_ERROR_IN(CheckNewId(spec.name()), "name");
  GG_RETURN_IF_ERROR(CheckGraphSize(spec, record_.limits()));
  Resources::Added added;
  absl::Status status = resources_.Provide(spec, added);
  if (status.ok()) {
    for (const v1::ModuleSpec& module : spec.modules()) {
      *response.add_modules() = resources_.catalog().modules.at(module.name());
    }
    status = Build(spec, instantiate, *response.mutable_graph());
  }
  if (!status.ok()) resources_.TakeBack(added);
  return status;
}

absl::Status Graphs::Clone(const OwnedGraph& graph, const std::string& id, v1::Graph& clone) {
  GG_RETURN_IF_ERROR(CheckHasSpec(graph));
  GG_RETURN_IF_ERROR_IN(CheckNewId(id), "graph_id");
  v1::GraphSpec spec = *graph.blueprint->Spec();
  spec.set_name(id);
  return Build(spec, /*instantiate=*/false, clone);
}

absl::Status Graphs::Build(v1::GraphSpec& spec, bool instantiate, v1::Graph& built) {
  const std::string id = spec.name();
  const uint64_t memory_bytes = GraphMemoryBytes(spec);
  GG_RETURN_IF_ERROR(resources_.quota().CheckRoomFor(memory_bytes));
  GG_ASSIGN_OR_RETURN(auto blueprint,
                      PlanAndBuild(resources_.catalog(), spec, instantiate, worker_));

  OwnedGraph& graph = Add(id, memory_bytes);
  graph.blueprint = std::move(blueprint);
  graph.instantiated = instantiate;
  resources_.quota().Take(memory_bytes);
  Publish(graph);
  snapshotter_.Outdate(graph);
  record_.AddGraph(id, graph.record);
  built = graph.record->Describe();
  return absl::OkStatus();
}

OwnedGraph& Graphs::Add(const std::string& id, uint64_t memory_bytes) {
  v1::Graph described;
  described.set_name(ChildName(record_.name(), kGraphs, id));
  described.set_uid(record_.NewChildUid());
  described.set_device_id(record_.device().id());
  described.set_context_state(v1::CONTEXT_STATE_READY);
  return graphs_[id] = {.id = id,
                        .record = std::make_shared<GraphRecord>(described),
                        .memory_bytes = memory_bytes};
}

v1::Graph Graphs::AddCapsule(v1::Snapshot snapshot, uint64_t memory_bytes) {
  OwnedGraph& graph = Add(snapshot.info().name(), memory_bytes);
  graph.instantiated = true;
  for (const v1::SnapshotBuffer& buffer : snapshot.buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH) continue;
    resources_.Adopt(buffer);
    graph.capsule_buffers.insert(buffer.name());
    graph.memory_bytes -= buffer.size_bytes();  // deleting the buffer gives these back
  }
  v1::SnapshotInfo& info = *snapshot.mutable_info();
  *info.mutable_device() = record_.device();
  info.set_revision(graph.revision);
  *info.mutable_create_time() = ToProto(absl::Now());
  ClearAddresses(snapshot);
  graph.record->Change([&](v1::Graph& described) {
    described.set_revision(graph.revision);
    described.set_node_count(snapshot.nodes_size());
    described.set_instantiated(true);
  });
  graph.record->Publish(std::make_shared<PackedSnapshot>(snapshot.SerializeAsString()),
                        Summarize(snapshot));
  record_.AddGraph(graph.id, graph.record);
  return graph.record->Describe();
}

absl::Status Graphs::Edit(OwnedGraph& graph, const EditList& edits, v1::Update& update) {
  GG_RETURN_IF_ERROR(CheckHasSpec(graph));
  if (edits.empty()) return InvalidField("edits", "The batch has no edits.");
  internal::WorkerRequest request = About(graph.id);
  internal::WorkerRequest::Apply& apply = *request.mutable_apply();
  const auto plan = MakeInArena<v1::Snapshot>();
  internal::WorkerReply reply;
  absl::Status complete;
  const uint64_t more_memory = GraphMemoryBytes(edits);
  GG_RETURN_IF_ERROR(resources_.quota().CheckRoomFor(more_memory));
  GG_RETURN_IF_ERROR(graph.blueprint->Edit(edits, *plan, [&](PlanKind kind) {
    GG_RETURN_IF_ERROR(CheckGraphSize(*graph.blueprint, edits, kind, record_.limits()));
    if (graph.instantiated && kind != PlanKind::kValues) {
      complete = graph.blueprint->planner().CheckComplete();
    }
    apply.set_kind(static_cast<uint32_t>(kind));
    apply.set_instance(graph.instantiated && complete.ok());
    plan->SerializeToString(apply.mutable_plan());
    return worker_.Call(request, reply);
  }));
  resources_.quota().Take(more_memory);
  graph.memory_bytes += more_memory;
  update = reply.update();
  if (!complete.ok()) update.set_reason(std::string(complete.message()));
  graph.instantiated = update.method() != v1::UPDATE_METHOD_NOT_INSTANTIATED;
  ++graph.revision;
  Publish(graph);

  const bool only_values = std::ranges::all_of(edits, [](const v1::Edit& edit) {
    return edit.has_set_variable() || edit.has_set_enabled();
  });
  if (!only_values || !reply.has_values() || !snapshotter_.IsCurrent(graph)) {
    snapshotter_.Outdate(graph);
    return absl::OkStatus();
  }
  for (const v1::Edit& edit : edits) {
    if (!edit.has_set_variable()) continue;
    v1::Variable& kept = *reply.mutable_values()->add_variables() = edit.set_variable();
    *kept.mutable_value() = **graph.blueprint->planner().symbols().UseVariable(kept.name());
  }
  graph.record->PublishValues(reply.values());
  return absl::OkStatus();
}

absl::Status Graphs::Instantiate(OwnedGraph& graph, bool upload) {
  if (graph.instantiated && !upload) return absl::OkStatus();
  GG_RETURN_IF_ERROR(graph.CheckComplete());
  internal::WorkerRequest request = About(graph.id);
  request.set_instantiate(upload);
  GG_RETURN_IF_ERROR(worker_.Call(request));
  graph.instantiated = true;
  Publish(graph);
  return absl::OkStatus();
}

absl::Status Graphs::DropCapsule(OwnedGraph& graph) {
  auto buffers = std::exchange(graph.capsule_buffers, {});
  absl::Status status;
  for (const std::string& id : buffers) status.Update(CheckUnused(id, &Symbols::UsesBuffer));
  internal::WorkerRequest request = About(graph.id);
  request.mutable_capsule()->mutable_drop();
  if (status.ok()) status = worker_.Call(request);
  if (!status.ok()) graph.capsule_buffers.swap(buffers);
  for (const std::string& id : buffers) status.Update(resources_.DeleteBuffer(id));
  return status;
}

absl::Status Graphs::Delete(OwnedGraph& graph) {
  internal::WorkerRequest request = About(graph.id);
  request.mutable_delete_graph();
  GG_RETURN_IF_ERROR(graph.is_capsule() ? DropCapsule(graph) : worker_.Call(request));
  record_.RemoveGraph(graph.id);
  graph.record->End(v1::CONTEXT_STATE_READY, absl::NotFoundError(absl::StrCat(
                                                 "The graph ", Quote(graph.id), " was deleted.")));
  resources_.quota().GiveBack(graph.memory_bytes);
  snapshotter_.Forget(graph);
  graphs_.erase(request.name());
  return absl::OkStatus();
}

absl::Status Graphs::CheckUnused(const std::string& id,
                                 bool (Symbols::*uses)(const std::string&) const) const {
  for (const auto& [name, graph] : graphs_) {
    if (graph.is_capsule() ? uses != &Symbols::UsesBuffer || !graph.capsule_buffers.contains(id)
                           : !(graph.blueprint->planner().symbols().*uses)(id)) {
      continue;
    }
    return absl::FailedPreconditionError(absl::StrCat(
        "The graph ", Quote(name), " uses ", Quote(id), ". Delete or change that graph first."));
  }
  return absl::OkStatus();
}

void Graphs::Publish(const OwnedGraph& graph) {
  graph.record->Change([&](v1::Graph& described) {
    described.set_revision(graph.revision);
    if (!graph.is_capsule()) described.set_node_count(graph.blueprint->planner().node_count());
    described.set_instantiated(graph.instantiated);
  });
}

}  // namespace gpugraph
