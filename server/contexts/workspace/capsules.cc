#include "server/contexts/workspace/capsules.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"
#include "core/capsule/check.h"
#include "core/findings/report.h"
#include "core/model/footprint.h"
#include "server/contexts/workspace/graph_size.h"

namespace gpugraph {

absl::Status Capsules::CheckEmpty() const {
  const Catalog& catalog = resources_.catalog();
  if (graphs_.empty() && catalog.buffers.empty() && catalog.modules.empty()) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError("A capsule needs a context that holds nothing else.");
}

absl::Status Capsules::CheckLimits(const v1::Capsule& capsule) const {
  const Limits& limits = record_.limits();
  if (std::cmp_greater(capsule.regions_size(), limits.buffers)) {
    return PastLimit("The capsule has over " + Count(limits.buffers, "region"), "--max-buffers");
  }
  if (std::cmp_greater(capsule.modules_size(), limits.modules)) {
    return PastLimit("The capsule has over " + Count(limits.modules, "module"), "--max-modules");
  }
  for (const v1::CapsuleModule& module : capsule.modules()) {
    if (module.size_bytes() <= limits.module_bytes) continue;
    return PastLimit(absl::StrCat("The capsule has a module of ", ByteSize(module.size_bytes()),
                                  ", over the limit of ", ByteSize(limits.module_bytes)),
                     "--max-module-size");
  }
  return CheckGraphSize(capsule.snapshot(), limits);
}

absl::Status Capsules::Begin(const v1::Capsule& capsule) {
  if (loading_) return absl::FailedPreconditionError("The context is loading another capsule.");
  GG_RETURN_IF_ERROR(CheckEmpty());
  GG_RETURN_IF_ERROR(CheckLimits(capsule));
  GG_RETURN_IF_ERROR_IN(capsule::CheckCapsule(capsule), "capsule");
  GG_RETURN_IF_ERROR_IN(CheckId(capsule.snapshot().info().name(), "graph"), "capsule");
  GG_RETURN_IF_ERROR(capsule::CheckFits(capsule, record_.device()));
  memory_bytes_ = capsule::MemoryBytes(capsule);
  uint64_t bytes = SaturatingAdd(memory_bytes_, capsule::CodeBytes(capsule));
  for (const v1::SnapshotBuffer& buffer : capsule.snapshot().buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH) bytes = SaturatingAdd(bytes, buffer.size_bytes());
  }
  GG_RETURN_IF_ERROR(resources_.quota().CheckRoomFor(bytes));
  resources_.quota().Take(bytes);
  loading_ = {capsule.snapshot(), bytes};
  internal::WorkerRequest request;
  *request.mutable_capsule()->mutable_begin() = capsule;
  absl::Status status = worker_.Call(request);
  if (!status.ok()) Abandon();
  return status;
}

absl::Status Capsules::Add(std::string data) {
  internal::WorkerRequest request;
  request.mutable_capsule()->set_data(std::move(data));
  return worker_.Call(request);
}

absl::Status Capsules::Finish(v1::Graph& loaded) {
  GG_RETURN_IF_ERROR(CheckEmpty());
  internal::WorkerRequest request = About(loading_->snapshot.info().name());
  request.mutable_capsule()->mutable_finish();
  if (absl::Status status = worker_.Call(request); !status.ok()) {
    request.mutable_capsule()->mutable_drop();
    worker_.Call(request).IgnoreError();
    return status;
  }
  loaded = graphs_.AddCapsule(std::move(loading_->snapshot), loading_->quota_bytes);
  loading_.reset();
  return absl::OkStatus();
}

void Capsules::Abandon() {
  resources_.quota().GiveBack(loading_->quota_bytes);
  loading_.reset();
  internal::WorkerRequest request;
  request.mutable_capsule()->mutable_drop();
  worker_.Call(request).IgnoreError();  // it fails only if the worker has gone
}

absl::StatusOr<OwnedGraph*> Capsules::Find(const std::string& name, const std::string& uid) {
  GG_ASSIGN_OR_RETURN_IN(OwnedGraph * graph, graphs_.Find(name, uid), "name");
  if (graph->is_capsule()) return graph;
  return absl::FailedPreconditionError(absl::StrCat(Quote(graph->id), " is not a capsule."));
}

absl::Status Capsules::Reset(const v1::ResetCapsuleRequest& request) {
  GG_RETURN_IF_ERROR(Find(request.name(), request.uid()).status());
  internal::WorkerRequest call;
  call.mutable_capsule()->mutable_reset();
  return worker_.Call(call);
}

absl::Status Capsules::ProvideStandIns(OwnedGraph& graph) {
  const auto snapshot = graph.record->Latest().snapshot;
  for (const v1::SnapshotBuffer& buffer : snapshot->frame().buffers()) {
    if (graph.capsule_buffers.contains(buffer.name())) continue;
    v1::BufferSpec spec;
    spec.set_name(buffer.name());
    spec.set_type(v1::DATA_TYPE_U8);
    spec.set_count(buffer.size_bytes());
    v1::Buffer created;
    GG_RETURN_IF_ERROR(resources_.CreateBuffer(spec, created));
    graph.capsule_buffers.insert(buffer.name());
  }
  return absl::OkStatus();
}

absl::Status Capsules::Search(OwnedGraph& graph, const v1::ReplayCapsuleRequest& request,
                              bool for_nan, v1::CheckReport& found) {
  GG_RETURN_IF_ERROR(ProvideStandIns(graph));
  internal::WorkerRequest call = About(graph.id);
  if (for_nan) {
    GG_RETURN_IF_ERROR(resources_.quota().CheckRoomFor(memory_bytes_));  // for its shadow
    call.mutable_capsule()->mutable_find_nan();
  } else {
    call.mutable_capsule()->mutable_twice();
  }
  const std::string code = for_nan ? Code("first-nan").name() : Code("diverges").name();
  graph.record->Observe([&](const PackedSnapshot& /*unused*/, v1::CheckReport& report) {
    const auto erase = [&](auto& list) {
      const auto is_old = [&](const auto& one) { return one.code() == code; };
      list.erase(std::remove_if(list.begin(), list.end(), is_old), list.end());
    };
    erase(*report.mutable_findings());
    erase(*report.mutable_skipped());
  });
  // Each takes up to so many runs, and each of those has the timeout.
  const int runs = for_nan ? 3 : 5;
  internal::WorkerReply reply;
  GG_RETURN_IF_ERROR(launcher_.Search(graph, call, TimeoutIn(request), runs, reply));
  MergeReport(reply.replay().report(), found);
  return absl::OkStatus();
}

absl::Status Capsules::Replay(const v1::ReplayCapsuleRequest& request,
                              v1::ReplayCapsuleResponse& response) {
  GG_ASSIGN_OR_RETURN(OwnedGraph * graph, Find(request.name(), request.uid()));
  v1::CheckReport& found = *response.mutable_report();
  if (request.find_nan()) GG_RETURN_IF_ERROR(Search(*graph, request, /*for_nan=*/true, found));
  if (request.twice()) GG_RETURN_IF_ERROR(Search(*graph, request, /*for_nan=*/false, found));

  internal::WorkerRequest call;
  call.mutable_capsule()->mutable_reset();
  GG_RETURN_IF_ERROR(worker_.Call(call));
  v1::Launch launch;
  launch.set_graph(request.name());
  launch.set_mode(request.mode());
  if (request.has_timeout()) *launch.mutable_timeout() = request.timeout();
  GG_RETURN_IF_ERROR(launcher_.Start(launch, *response.mutable_launch()));
  GG_RETURN_IF_ERROR(launcher_.Finish(launch, *response.mutable_launch()));

  call.mutable_capsule()->mutable_compare();
  internal::WorkerReply reply;
  GG_RETURN_IF_ERROR(worker_.Call(call, reply));
  response.MergeFrom(reply.replay());
  return absl::OkStatus();
}

absl::Status Capsules::Step(const v1::StepCapsuleRequest& request,
                            v1::StepCapsuleResponse& response) {
  GG_ASSIGN_OR_RETURN(OwnedGraph * graph, Find(request.name(), request.uid()));
  if (!request.node().empty() && !graph->record->Latest().snapshot->FindNode(request.node())) {
    return InField("node", absl::NotFoundError("There is no node " + Quote(request.node()) + "."));
  }
  GG_RETURN_IF_ERROR(ProvideStandIns(*graph));
  internal::WorkerRequest call = About(graph->id);
  *call.mutable_capsule()->mutable_step() = request;
  internal::WorkerReply reply;
  GG_RETURN_IF_ERROR(launcher_.Search(*graph, call, TimeoutIn(request), /*runs=*/1, reply));
  response.Swap(reply.mutable_step());
  return absl::OkStatus();
}

}  // namespace gpugraph
