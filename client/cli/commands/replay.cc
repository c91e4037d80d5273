// gpugraph replay
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "absl/strings/match.h"
#include "client/cli/commands/command.h"
#include "client/cli/input/build_graph.h"
#include "client/cli/input/load_graph.h"
#include "client/cli/input/placed_capsule.h"
#include "client/cli/report/node_files.h"
#include "client/cli/report/recording_report.h"
#include "core/base/duration.h"
#include "core/base/program.h"
#include "core/base/text.h"
#include "core/capsule/check.h"
#include "core/capsule/words.h"
#include "core/findings/report.h"
#include "core/findings/report_text.h"

namespace gpugraph::cli {
namespace {

std::string ContentsText(const v1::Capsule& index) {
  return absl::StrCat("Launch ", Grouped(index.launch()), " of ",
                      Quote(index.snapshot().info().name()), " of ", Printable(index.program()),
                      ": ", Count(index.nodes_size(), "node"), ", ",
                      ByteSize(capsule::MemoryBytes(index)), " of memory and ",
                      ByteSize(capsule::CodeBytes(index)), " of code.\n");
}

absl::Status CheckHasNode(const v1::Snapshot& snapshot, const std::string& node) {
  std::vector<absl::string_view> names;
  for (const v1::SnapshotNode& one : snapshot.nodes()) names.push_back(one.name());
  if (node.empty() || std::ranges::count(names, node) != 0) return absl::OkStatus();
  return Invalid("The capsule has no node ", Quote(node), ".", DidYouMean(node, names));
}

bool EndedContext(const absl::Status& failure) {
  const std::string reason = DetailOf(failure, Detail::kReason);
  return (reason == kKernelFault || reason == kLaunchTimeout) && !LoopWasStopped(failure);
}

class ReplayCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "replay",
        "Run a capsule's launch again with no framework, and find a NaN or a divergence",
        {{"CAPSULE", "", "A file from `record --capsule`, or one that was kept on the server",
          Into(source_)},
         {"--find-nan", "", "Name the first node that writes a NaN", Into(options_.find_nan)},
         {"--twice", "", "Name the first node whose output differs between two runs",
          Into(options_.twice)},
         {"--device", "DEVICE",
          "auto, cuda:N or a UUID. Two of these, or of --server, are compared with each other",
          Into(devices_), true},
         TimeoutFlag(options_.timeout),
         {"--trail", "", "Run one node at a time, and name one that faults or hangs", Into(trail_)},
         {"--accesses", "", "Measure what its kernels touch, to find races", Into(accesses_)},
         {"--node", "NAME", "The node for --save or --in-process", IntoUtf8(node_)},
         {"--save", "FOLDER", "Save the node's inputs and outputs as .npy files", Into(folder_)},
         {"--in-process", "", "Run it with no daemon, for ncu or compute-sanitizer",
          Into(in_process_)},
         {"--keep", "", "Leave it on the --server until its lease ends", Into(keep_)},
         {"--reset", "", "Put the memory of a kept one back to the start afterwards",
          Into(reset_)}},
        "  gpugraph replay step.capsule --find-nan\n"
        "  gpugraph replay step.capsule --server gpu1:7070 --server gpu2:7070\n"
        "  ncu --profile-from-start off gpugraph replay step.capsule --in-process --node sqrt_9"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_RETURN_IF_ERROR(CheckFlags(servers, output));
    if (accesses_) options_.mode = v1::LAUNCH_MODE_MEASURED;
    if (trail_) options_.mode = v1::LAUNCH_MODE_TRAIL;
    if (!IsOnServer(source_, servers) || !absl::StartsWith(source_, "contexts/")) {
      GG_ASSIGN_OR_RETURN(file_, CapsuleFile::Open(source_));
      GG_RETURN_IF_ERROR(capsule::CheckCapsule(file_->index()));
      GG_RETURN_IF_ERROR(CheckHasNode(file_->index().snapshot(), node_));
      if (in_process_) return BecomeWorker();
      output.Print(ContentsText(file_->index()));
      // What faulted there is likely to here, and a trail spares a second load.
      if (!file_->index().fault().empty() && !accesses_) options_.mode = v1::LAUNCH_MODE_TRAIL;
    } else if (Sides(servers) > 1 || !devices_.empty()) {
      return Invalid("A kept capsule stays on its device. To choose devices, give its file.");
    }
    output.json().Set("matches", false);
    GG_ASSIGN_OR_RETURN(PlacedCapsule placed, Place(0, servers, output));
    GG_ASSIGN_OR_RETURN(snapshot_, placed.capsule.graph().Snapshot());
    GG_RETURN_IF_ERROR(CheckHasNode(snapshot_, node_));
    const absl::Status status = Examine(placed, servers, output);
    if (EndedContext(status)) return ReportEnd(status, placed, servers, output);
    GG_RETURN_IF_ERROR(status);
    if (reset_) GG_RETURN_IF_ERROR(placed.capsule.Reset());
    if (keep_) {
      servers.KeepContext();
      output.Print(absl::StrCat("Kept as ", Printable(placed.capsule.graph().name()),
                                " until its lease ends.\n"));
    }
    return absl::OkStatus();
  }

 private:
  size_t Sides(const Servers& servers) const {
    return std::max({devices_.size(), servers.addresses().size(), size_t{1}});
  }

  absl::Status CheckFlags(const Servers& servers, const Output& output) const {
    if (Sides(servers) > 2) return Invalid("It compares at most two devices or servers.");
    if (keep_) GG_RETURN_IF_ERROR(servers.Require("--keep"));
    if (keep_ && Sides(servers) > 1) return Invalid("--keep is for one device.");
    if (accesses_ && trail_) return Invalid("--accesses is a mode of its own.");
    if (!folder_.empty() && node_.empty()) return Invalid("--save needs --node.");
    if (!node_.empty() && folder_.empty() && !in_process_) {
      return Invalid("--node needs --save or --in-process.");
    }
    const bool needs_daemon = options_.find_nan || options_.twice || options_.timeout || trail_ ||
                              accesses_ || !folder_.empty() || !servers.addresses().empty() ||
                              devices_.size() > 1 || output.as_json();
    if (in_process_ && needs_daemon) return Invalid("--in-process takes only --node and --device.");
    return absl::OkStatus();
  }

  // The worker has the code that runs graphs, and a tool that watches this process stays with it.
  absl::Status BecomeWorker() const {
    const std::string worker = ProgramDirectory() / "gpugraph-worker";
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    execl(worker.c_str(), worker.c_str(), "--capsule", source_.c_str(),
          devices_.empty() ? "" : devices_[0].c_str(), node_.c_str(), nullptr);
    return absl::ErrnoToStatus(errno, "Cannot start " + worker);
  }

  absl::StatusOr<PlacedCapsule> Place(size_t side, Servers& servers, Output& output) const {
    PlacedCapsule::Where where{.measure_accesses = accesses_};
    if (servers.addresses().size() > 1) where.server = servers.addresses()[side];
    if (!devices_.empty()) where.device = devices_[std::min(side, devices_.size() - 1)];
    absl::StatusOr<PlacedCapsule> placed = file_
                                               ? PlacedCapsule::Load(*file_, where, servers, output)
                                               : PlacedCapsule::Find(source_, servers);
    if (placed.ok()) placed->timeout = options_.timeout;
    return placed;
  }

  absl::Status Examine(PlacedCapsule& placed, Servers& servers, Output& output) {
    output.json()
        .Set("device", placed.context.device())
        .Set("resource_name", placed.capsule.graph().name());
    if (!folder_.empty()) GG_RETURN_IF_ERROR(SaveNodeFiles(placed, node_, folder_, output));
    const bool two = Sides(servers) > 1;
    client::ReplayOptions options = options_;
    options.twice &= !two;
    GG_ASSIGN_OR_RETURN(v1::ReplayCapsuleResponse replay, placed.capsule.Replay(options));
    v1::CheckReport report = std::move(*replay.mutable_report());
    replay.clear_report();
    output.json().SetFields(replay);
    TellOf(replay, placed, output);
    if (two) {
      GG_ASSIGN_OR_RETURN(PlacedCapsule second, Place(1, servers, output));
      GG_RETURN_IF_ERROR(CompareWith(second, placed, replay.matches(), report, output));
    }
    GG_RETURN_IF_ERROR(AddGraphsFindings(placed, report));
    Conclude(report, output);
    const auto lacks = [&](const char* code) {
      return std::ranges::count(report.findings(), code, &v1::Finding::code) +
                 std::ranges::count(report.skipped(), code, &v1::SkippedCheck::code) ==
             0;
    };
    if (options_.find_nan && lacks("first-nan")) output.Print("No node wrote a NaN.\n");
    if ((options_.twice || two) && lacks("diverges")) {
      output.Print(absl::StrCat("Every node gave the same bits ",
                                two ? "on both devices" : "each time", ".\n"));
    } else if (!replay.different_regions().empty() && !options_.twice && !two) {
      output.Print("--twice tells whether it agrees with itself.\n");
    }
    return absl::OkStatus();
  }

  // Its failures are the command's, as a fault there is none of the first device's context.
  absl::Status CompareWith(PlacedCapsule& second, PlacedCapsule& first, bool first_matches,
                           v1::CheckReport& report, Output& output) const {
    const auto failed = [](const absl::Status& status) {
      return absl::FailedPreconditionError(status.message());
    };
    const auto replay = second.capsule.Replay({.mode = options_.mode, .timeout = options_.timeout});
    if (!replay.ok()) {
      return failed(absl::AbortedError(
          absl::StrCat("On ", second.label, " alone: ", replay.status().message())));
    }
    TellOf(*replay, second, output);
    output.json()
        .Set("matches", first_matches && replay->matches())
        .Set("second", JsonObject().Set("device", second.context.device()).SetFields(*replay));
    const auto found = capsule::FindDivergence(snapshot_, first, &second);
    if (!found.ok()) return failed(found.status());
    MergeReport(*found, report);
    return absl::OkStatus();
  }

  void TellOf(const v1::ReplayCapsuleResponse& replay, const PlacedCapsule& placed,
              Output& output) const {
    ReportKernelOutput(replay.launch().output(), output);
    const uint64_t nanos = absl::ToInt64Nanoseconds(FromProto(replay.launch().device_time()));
    output.Print(absl::StrCat("It ran on ", placed.label, " in ", TimeText(nanos), ".\n",
                              capsule::VerdictText(replay, snapshot_)));
    if (file_ && !file_->index().unfinished().empty()) {
      output.Print(absl::StrCat("  ", Printable(file_->index().unfinished()), "\n"));
    }
    if (!replay.matches()) output.BadNews();
  }

  // Those that the recorder had made by then, and those of a measurement or a fault.
  absl::Status AddGraphsFindings(const PlacedCapsule& placed, v1::CheckReport& report,
                                 bool of_searches_too = false) const {
    GG_ASSIGN_OR_RETURN(const v1::CheckReport all, placed.capsule.graph().Check());
    for (const v1::Finding& finding : all.findings()) {
      const bool searched = finding.code() == "first-nan" || finding.code() == "diverges";
      if (searched ? of_searches_too : finding.severity() != v1::SEVERITY_NOTE) {
        *report.add_findings() = finding;
      }
    }
    for (const v1::SkippedCheck& skipped : all.skipped()) {
      if (accesses_ && skipped.code() == "race") *report.add_skipped() = skipped;
    }
    SortBySeverity(report);
    return absl::OkStatus();
  }

  static void Conclude(const v1::CheckReport& report, Output& output) {
    output.json().SetFields(report);
    if (HasErrors(report)) output.BadNews();
    if (!report.findings().empty() || !report.skipped().empty()) {
      output.Print("\n" + ReportText(report));
    }
  }

  // A fault takes its context with it, so to learn the node the capsule is loaded again.
  absl::Status ReportEnd(absl::Status failure, PlacedCapsule& placed, Servers& servers,
                         Output& output) {
    const bool unnamed = DetailOf(failure, Detail::kNode).empty();
    if (unnamed && file_ && options_.mode != v1::LAUNCH_MODE_TRAIL) {
      output.Remark("gpugraph: The launch failed. Running it again with a trail, to see where.");
      GG_ASSIGN_OR_RETURN(PlacedCapsule again, Place(0, servers, output));
      const absl::Status traced =
          again.capsule.Replay({.mode = v1::LAUNCH_MODE_TRAIL, .timeout = options_.timeout})
              .status();
      if (EndedContext(traced)) {
        failure = traced;
        placed = std::move(again);
      } else {
        output.Print("With one node at a time it did not fail, so its branches may race.\n");
      }
    }
    const std::string printed = DetailOf(failure, Detail::kOutput);
    ReportKernelOutput(printed, output);
    v1::CheckReport report;
    GG_RETURN_IF_ERROR(AddGraphsFindings(placed, report, /*of_searches_too=*/true));
    AddFaultJson(report, output.json().Set("output", printed));
    Conclude(report, output);
    output.BadNews();
    if (!file_) return absl::OkStatus();
    const v1::Capsule& index = file_->index();
    if (!index.unfinished().empty()) {
      output.Print(Printable(index.unfinished()) + "\n");
      return absl::OkStatus();
    }
    output.Print("In the program, this launch ended well.\n");
    for (const std::string& doubt : index.doubts()) output.Print("  " + Printable(doubt) + "\n");
    return absl::OkStatus();
  }

  std::string source_;
  std::vector<std::string> devices_;
  client::ReplayOptions options_;
  std::string node_;
  std::string folder_;
  bool trail_ = false;
  bool accesses_ = false;
  bool in_process_ = false;
  bool keep_ = false;
  bool reset_ = false;

  std::optional<CapsuleFile> file_;
  v1::Snapshot snapshot_;
};

}  // namespace

std::unique_ptr<Command> NewReplay() { return std::make_unique<ReplayCommand>(); }

}  // namespace gpugraph::cli
