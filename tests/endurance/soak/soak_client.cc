#include "tests/endurance/soak/soak_client.h"

#include <random>

#include "absl/strings/match.h"
#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {
namespace {

using client::GraphStub;

constexpr absl::Duration kSoakLease = absl::Seconds(10);
constexpr char kSoakGraph[] = R"(
buffers: [{name: x, type: i32, count: 256}, {name: y, type: i32, count: 256}]
variables: [{name: a, value: 1}]
conditions: [{name: c, default: 1}]
nodes:
  - {name: set, kernel: {function: fill, args: [a, x]}}
  - {name: maybe, if: {condition: c, then: [{name: up, kernel: {function: increment, args: [x]}}]}}
  - {name: copy, memcpy: {from: x, to: y}})";

absl::Status ExpectFailure(const absl::Status& status, absl::StatusCode code) {
  if (status.ok()) return absl::InternalError("A call that should have failed succeeded.");
  return status.code() == code ? absl::OkStatus() : status;
}

// The life of one context.
class SoakSession {
 public:
  SoakSession(const client::Client& daemon, const client::Context& context,
              const client::Graph& graph, std::mt19937& random)
      : daemon_(daemon), context_(context), graph_(graph), random_(random) {}

  // Each step makes at least one call, and counts as one.
  absl::Status Step() {
    switch (Below(20)) {
      case 0:
        return LaunchAndCheck();
      case 1:
        return Stream();
      case 2:
        return Reshape();
      case 3:
        return MoveBytes();
      case 4:
        return CloneAndCompare();
      case 5:
        return GiveUp();
      case 6:
        return Err();
      case 7:
        return Below(10) == 0 ? Rarely() : context_.Usage().status();
      case 8:
        return graph_.Snapshot().status();
      case 9:
        return graph_.Check().status();
      case 10:
        return graph_.Summary().status();
      case 11:
        return graph_.Node("up").status();
      case 12:
        return daemon_.ListGraphs(context_.name()).status();
      case 13:
        return daemon_.ListDevices().status();
      case 14:
        return graph_.SetVariable("a", Below(100)).status();
      case 15:
        return graph_.Launch({.request_id = absl::StrCat(random_())}).status();
      default:
        return graph_.Launch().status();
    }
  }

  // It leaves a post-mortem.
  absl::Status Crash() {
    GG_RETURN_IF_ERROR(graph_.AddNode(client::Kernel("bad", "fault")).status());
    return ExpectFailure(graph_.Launch().status(), absl::StatusCode::kAborted);
  }

 private:
  int Below(int bound) { return random_() % bound; }

  absl::Status LaunchAndCheck() {
    const int value = Below(1000);
    GG_RETURN_IF_ERROR(graph_.Launch({.variables = {{"a", value}}}).status());
    GG_ASSIGN_OR_RETURN(const std::vector<int32_t> y, context_.Read<int32_t>("y"));
    if (y == std::vector<int32_t>(256, value + 1)) return absl::OkStatus();
    return absl::DataLossError("A launch gave a wrong result.");
  }

  // It leaves with results still to come.
  absl::Status Stream() {
    client::LaunchStream stream = graph_.StreamLaunches();
    for (int i = 0; i < 3; ++i) stream.Send();
    return stream.Receive().status();
  }

  absl::Status Reshape() {
    extended_ = !extended_;
    return graph_
        .Edit(extended_ ? client::Edits().AddNode(client::Kernel("more", "increment", {"x"}))
                        : client::Edits().RemoveNode("more"))
        .status();
  }

  absl::Status MoveBytes() {
    const std::vector<uint8_t> bytes(1 + Below(1 << Below(18)), Below(256));
    GG_ASSIGN_OR_RETURN(const client::Buffer buffer,
                        context_.CreateBuffer(client::BufferOf<uint8_t>("bytes", bytes.size())));
    GG_RETURN_IF_ERROR(buffer.Write(bytes));
    GG_ASSIGN_OR_RETURN(const std::vector<uint8_t> read, buffer.Read<uint8_t>());
    return read == bytes ? absl::OkStatus() : absl::DataLossError("A buffer changed by itself.");
  }

  absl::Status CloneAndCompare() {
    GG_ASSIGN_OR_RETURN(const client::Graph twin, graph_.Clone("twin"));
    return graph_.Diff(twin).status();
  }

  // A launch with no time to finish, or a wait for a revision that never comes.
  absl::Status GiveUp() {
    const absl::Duration patience = absl::Microseconds(Below(5000));
    v1::LaunchGraphRequest launch;
    *launch.mutable_launch() = client::LaunchOf(graph_.name(), {.repeat = 50});
    v1::GetSummaryRequest summary;
    summary.mutable_snapshot()->set_graph(graph_.name());
    summary.mutable_snapshot()->set_min_revision(UINT64_MAX);
    const client::Connection& connection = daemon_.connection();
    const absl::Status status =
        Below(2) == 0
            ? connection.Call(&GraphStub::LaunchGraph, launch, patience).status()
            : connection.Call(&client::DiagnosticStub::GetSummary, summary, patience).status();
    // The daemon may see the deadline pass first, and cancel.
    return absl::IsDeadlineExceeded(status) || absl::IsCancelled(status) ? absl::OkStatus()
                                                                         : status;
  }

  absl::Status Err() {
    if (Below(2) == 0) {
      return ExpectFailure(daemon_.Summary(absl::StrCat("none", random_())).status(),
                           absl::StatusCode::kNotFound);
    }
    return ExpectFailure(graph_.AddNode(client::Kernel("wrong", "axpy", {"x"})).status(),
                         absl::StatusCode::kInvalidArgument);
  }

  absl::Status Rarely() {
    if (Below(3) == 0) return daemon_.WatchGraphs().Next().status();
    if (Below(2) == 0) return graph_.Profile({.launches = 2}).status();
    v1::SavedSnapshot saved;
    saved.set_gpugraph_snapshot_version(1);
    GG_ASSIGN_OR_RETURN(*saved.mutable_snapshot(), graph_.Snapshot());
    // Under one name, so that those of vanished clients cannot pile up: an upload is meant to stay.
    absl::Status uploaded = daemon_.UploadSnapshot(std::move(saved), "soak").status();
    if (!absl::IsAlreadyExists(uploaded)) return uploaded;
    const absl::Status deleted = daemon_.DeleteSnapshot("archive/soak");
    return absl::IsNotFound(deleted) ? absl::OkStatus() : deleted;
  }

  const client::Client& daemon_;
  const client::Context& context_;
  const client::Graph& graph_;
  std::mt19937& random_;
  bool extended_ = false;
};

absl::Status LiveOneContext(const client::Client& daemon, std::mt19937& random,
                            std::atomic<int64_t>& calls) {
  GG_ASSIGN_OR_RETURN(const client::Context context,
                      daemon.CreateContext({.device = "cpu", .lease = kSoakLease}));
  GG_ASSIGN_OR_RETURN(client::Graph graph, context.CreateGraph(Yaml(kSoakGraph)));
  graph.Release();
  SoakSession session(daemon, context, graph, random);
  // Mostly brief, and now and then long enough to fill all that a context remembers.
  for (int steps = random() % (random() % 8 == 0 ? 4000 : 400); steps > 0; --steps, ++calls) {
    GG_RETURN_IF_ERROR(session.Step());
  }
  return random() % 4 == 0 ? session.Crash() : absl::OkStatus();
}

}  // namespace

absl::Status RunSoakClient(const std::string& address, std::atomic<int64_t>& calls) {
  std::mt19937 random(std::random_device{}());
  GG_ASSIGN_OR_RETURN(const client::Client daemon,
                      client::Client::Connect(address, {.connect_timeout = absl::Minutes(1),
                                                        .call_timeout = absl::Minutes(2)}));
  while (true) {
    absl::Status status = LiveOneContext(daemon, random, calls);
    // On a starved host, a client can sleep through its lease.
    if (!status.ok() && !absl::StrContains(status.message(), "Its lease ran out")) return status;
  }
}

}  // namespace gpugraph::test
