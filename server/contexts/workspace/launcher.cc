#include "server/contexts/workspace/launcher.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "core/analysis/checks/undeclared_access.h"
#include "core/base/duration.h"
#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"
#include "core/findings/fault_finding.h"
#include "core/findings/report.h"
#include "core/snapshot/summary.h"
#include "server/contexts/workspace/fault_message.h"
#include "server/contexts/workspace/measured_capsule.h"

namespace gpugraph {
namespace {

constexpr absl::Duration kDefaultTimeout = absl::Seconds(60);
constexpr uint32_t kDefaultProfileLaunches = 20;
constexpr uint32_t kMaxProfileLaunches = 100'000;

// `given` may be null.
absl::StatusOr<absl::Duration> TimeoutOf(const google::protobuf::Duration* given,
                                         const Limits& limits) {
  GG_ASSIGN_OR_RETURN(
      const absl::Duration timeout,
      CheckDuration(given != nullptr, given == nullptr ? google::protobuf::Duration() : *given,
                    std::min(kDefaultTimeout, limits.launch_time), "timeout"));
  if (timeout <= limits.launch_time) return timeout;
  return InField("timeout", PastLimit("The timeout is over the limit of " +
                                          absl::FormatDuration(limits.launch_time),
                                      "--max-launch-time"));
}

// Time on top of the timeout, for a launch that builds a graph of its own first.
absl::Duration GraceOf(v1::LaunchMode mode, const OwnedGraph& graph) {
  if (mode == v1::LAUNCH_MODE_UNSPECIFIED) return absl::ZeroDuration();
  const absl::Duration build = absl::Microseconds(100) * graph.record->Describe().node_count();
  // A trail's worker enforces the timeout itself, so that it can read the markers.
  return mode == v1::LAUNCH_MODE_TRAIL ? absl::Seconds(10) + 3 * build : build;
}

}  // namespace

bool Launcher::IsPrepared(const v1::Launch& launch) {
  if (!launch.variables().empty() || launch.mode() != v1::LAUNCH_MODE_UNSPECIFIED) return false;
  const absl::StatusOr<OwnedGraph*> graph = graphs_.Find(launch.graph(), launch.uid());
  return graph.ok() && (*graph)->instantiated && snapshotter_.AllCurrent();
}

absl::Status Launcher::Start(const v1::Launch& launch, v1::LaunchResult& result) {
  GG_ASSIGN_OR_RETURN_IN(OwnedGraph * graph, graphs_.Find(launch.graph(), launch.uid()), "graph");
  GG_ASSIGN_OR_RETURN(const absl::Duration timeout, TimeoutOf(TimeoutIn(launch), record_.limits()));
  if (!v1::LaunchMode_IsValid(launch.mode())) {
    return InvalidField("mode", "That mode of launch is not a known one.");
  }
  if (launch.mode() == v1::LAUNCH_MODE_MEASURED && launch.repeat() > 1) {
    return InvalidField("repeat", "A measured launch runs once.");
  }
  if (launch.request_id().size() > kMaxNameBytes) {
    return InvalidField("request_id", "A request id has at most ", kMaxNameBytes, " bytes.");
  }
  GG_RETURN_IF_ERROR(launch.mode() == v1::LAUNCH_MODE_UNSPECIFIED
                         ? graphs_.Instantiate(*graph, /*upload=*/false)
                         : graph->CheckComplete());
  if (!launch.variables().empty()) {
    GG_RETURN_IF_ERROR(SetVariables(*graph, launch, *result.mutable_update()));
  }

  internal::WorkerRequest request = About(graph->id);
  request.mutable_launch()->set_repeat(std::max(launch.repeat(), 1U));
  request.mutable_launch()->set_mode(launch.mode());
  return Send(*graph, request, timeout, GraceOf(launch.mode(), *graph));
}

absl::Status Launcher::Finish(const v1::Launch& launch, v1::LaunchResult& result) {
  internal::WorkerReply reply;
  const absl::Status status = Receive(reply);
  if (status.ok()) {
    const uint32_t repeat = std::max(launch.repeat(), 1U);
    const absl::Duration each = absl::FromChrono(SteadyClock::now() - start_) / repeat;
    const bool plain = launch.mode() == v1::LAUNCH_MODE_UNSPECIFIED;
    running_->device_time = FromProto(reply.result().device_time()) / repeat;
    CountLaunches(repeat, plain ? std::optional(each) : std::nullopt);
  }
  result.MergeFrom(reply.result());
  result.set_revision(running_->revision);
  if (status.ok() && launch.mode() == v1::LAUNCH_MODE_MEASURED) PublishMeasured(result);
  if (!launch.request_id().empty()) {
    using Outcome = absl::StatusOr<v1::LaunchResult>;
    memory_.Remember(launch.request_id(),
                     {launch.graph(), status.ok() ? Outcome(result) : Outcome(status)});
  }
  return status;
}

absl::StatusOr<GraphRecord::Copy> Launcher::Time(const v1::ProfileGraphRequest& request) {
  GG_ASSIGN_OR_RETURN_IN(OwnedGraph * graph, graphs_.Find(request.name(), request.uid()), "name");
  GG_ASSIGN_OR_RETURN(const absl::Duration timeout,
                      TimeoutOf(TimeoutIn(request), record_.limits()));
  if (request.launches() > kMaxProfileLaunches) {
    return InvalidField("launches", "A profile has at most ", Grouped(kMaxProfileLaunches),
                        " launches.");
  }
  GG_RETURN_IF_ERROR(graph->CheckComplete());
  internal::WorkerRequest call = About(graph->id);
  call.set_time(request.launches() == 0 ? kDefaultProfileLaunches : request.launches());
  // Starting the profiler takes up to a second.
  GG_RETURN_IF_ERROR(
      Send(*graph, call, timeout, absl::Seconds(2) + GraceOf(v1::LAUNCH_MODE_SERIAL, *graph)));
  const auto reply = std::make_shared<internal::WorkerReply>();
  GG_RETURN_IF_ERROR(Receive(*reply));
  reply->mutable_timeline()->set_revision(graph->revision);
  CountLaunches(call.time(), std::nullopt);
  graph->record->PublishTimeline({reply, &reply->timeline()});
  return graph->record->Latest();
}

void Launcher::PublishMeasured(const v1::LaunchResult& result) {
  GraphRecord& record = *running_->record;
  const std::shared_ptr<const v1::Snapshot> ran = record.Latest().snapshot->Unpack();
  if (running_->is_capsule()) {
    v1::Snapshot snapshot = *ran;
    AddMeasuredAccesses(result, snapshot);
    return record.Publish(std::make_shared<PackedSnapshot>(snapshot.SerializeAsString()),
                          Summarize(snapshot));
  }
  const v1::CheckReport found = CheckDeclaredAccesses(*ran, result);
  record.Observe([&](const PackedSnapshot&, v1::CheckReport& report) { report = found; });
}

absl::Status Launcher::Search(OwnedGraph& graph, internal::WorkerRequest& request,
                              const google::protobuf::Duration* timeout, int runs,
                              internal::WorkerReply& reply) {
  GG_ASSIGN_OR_RETURN(const absl::Duration each, TimeoutOf(timeout, record_.limits()));
  // Memory is put back before each run, at a gigabyte a second or more.
  const absl::Duration reset =
      absl::Seconds(2) + absl::Nanoseconds(record_.Describe().buffer_bytes());
  GG_RETURN_IF_ERROR(Send(graph, request, each, (runs - 1) * each + (runs + 1) * reset));
  return Receive(reply);
}

void Launcher::CountLaunches(uint32_t launches, std::optional<absl::Duration> each) {
  running_->record->CountLaunches(launches, each);
  DeviceTally& tally = record_.tally();
  tally.launches.fetch_add(launches, std::memory_order_relaxed);
  if (each) tally.launch_times.Add(absl::ToChronoNanoseconds(*each));
}

absl::Status Launcher::SetVariables(OwnedGraph& graph, const v1::Launch& launch,
                                    v1::Update& update) {
  EditList edits;
  for (const v1::Variable& variable : launch.variables()) {
    *edits.Add()->mutable_set_variable() = variable;
  }
  absl::Status status = graphs_.Edit(graph, edits, update);
  const std::string field = DetailOf(status, Detail::kField);
  if (field.empty()) return status;
  return With(std::move(status), Detail::kField,
              absl::StrReplaceAll(field, {{"edits", "variables"}, {".set_variable", ""}}));
}

absl::Status Launcher::Send(OwnedGraph& graph, internal::WorkerRequest& request,
                            absl::Duration timeout, absl::Duration grace) {
  GG_RETURN_IF_ERROR(snapshotter_.BeforeLaunch(graph));
  request.set_timeout_nanos(absl::ToInt64Nanoseconds(timeout));
  start_ = SteadyClock::now();
  GG_RETURN_IF_ERROR(worker_.Send(request));
  running_ = &graph;
  timeout_ = timeout;
  deadline_ = start_ + absl::ToChronoNanoseconds(timeout + grace);
  return absl::OkStatus();
}

absl::Status Launcher::Receive(internal::WorkerReply& reply) {
  absl::Status status = worker_.Receive(deadline_, reply);
  if (absl::IsDeadlineExceeded(status) &&
      running_->record->LatestSummary().nodes_by_kind().contains("conditional")) {
    status =
        worker_.Receive(deadline_ + absl::ToChronoNanoseconds(TimeToStopLoops(timeout_)), reply);
  }
  if (reply.replay().has_report()) {
    running_->record->Observe([&](const PackedSnapshot&, v1::CheckReport& report) {
      MergeReport(reply.replay().report(), report);
    });
  }
  if (status.ok()) return status;
  if (absl::IsDeadlineExceeded(status)) {
    status = With(absl::AbortedError(""), Detail::kReason, kLaunchTimeout);
  }
  const std::string reason = DetailOf(status, Detail::kReason);
  if (reason != kKernelFault && reason != kLaunchTimeout) return status;
  if (DetailOf(status, Detail::kPasses).empty()) return EndContext(status, reply);
  return WithMessage(status, StoppedLoopMessage(status, running_->id, timeout_));
}

absl::Status Launcher::EndContext(const absl::Status& failure, const internal::WorkerReply& reply) {
  v1::Fault fault = reply.fault();
  v1::CheckReport measured;
  if (!reply.result().measured().empty()) {
    measured =
        CheckDeclaredAccesses(*running_->record->Latest().snapshot->Unpack(), reply.result());
  }
  if (!measured.findings().empty()) fault.set_node(measured.findings(0).nodes(0));
  const bool faulted = DetailOf(failure, Detail::kReason) == kKernelFault;
  std::string message = FaultMessage(failure, {.graph = running_->id,
                                               .summary = running_->record->LatestSummary(),
                                               .device = record_.device().kind(),
                                               .timeout = timeout_,
                                               .node = fault.node()});
  if (!measured.findings().empty()) absl::StrAppend(&message, " ", measured.findings(0).message());
  absl::Status status = WithMessage(failure, message + " Its context has ended.");
  if (!fault.node().empty()) status = With(status, Detail::kNode, fault.node());
  fault.set_graph(ChildName(record_.name(), kGraphs, running_->id));
  fault.set_message(message);
  const v1::ContextState state = faulted ? v1::CONTEXT_STATE_FAULTED : v1::CONTEXT_STATE_TIMED_OUT;
  running_->record->Observe([&](const PackedSnapshot& snapshot, v1::CheckReport& report) {
    const auto node = fault.node().empty() ? std::nullopt : snapshot.FindNode(fault.node());
    *report.add_findings() =
        FaultFinding(state, fault, node.value_or(v1::SnapshotNode()).location());
    report.mutable_findings()->MergeFrom(measured.findings());
  });
  record_.End(state, message, std::move(fault)).IgnoreError();
  return status;
}

}  // namespace gpugraph
