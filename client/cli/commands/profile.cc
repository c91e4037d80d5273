// gpugraph profile
#include "core/analysis/profile/profile.h"

#include "client/cli/commands/command.h"
#include "client/cli/input/build_graph.h"
#include "client/cli/input/live_graph.h"
#include "client/cli/input/placed_capsule.h"
#include "client/cli/report/device_report.h"
#include "client/cli/report/time_groups.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/formats/trace/trace.h"
#include "core/programs/labels.h"
#include "core/snapshot/summary.h"

namespace gpugraph::cli {
namespace {

class ProfileCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "profile",
        "Launch a graph several times and time each node, or print saved timings",
        {{"GRAPH", "",
          "A graph file, snapshot, recording or capsule, or a graph or program on the server",
          Into(graph_)},
         ByFlag(by_, "Add the times up by line, module or kernel (a recording's default: line)"),
         {"--full", "", "List every row", Into(full_)},
         DeviceFlag(device_),
         {"--launches", "N", "How many launches to time (default 20)", Into(launches_, 1)},
         {"--trace", "FILE", "Write a trace that Perfetto opens", Into(trace_)},
         SaveFlag(save_),
         TimeoutFlag(timeout_)},
        "  gpugraph profile app.jsonl --by module\n"
        "  gpugraph profile examples/graphs/heat.yaml --launches 100 --trace heat.trace.json\n"
        "  gpugraph profile examples/graphs/heat.yaml --save heat.snapshot.json"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_RETURN_IF_ERROR(CheckNotTheInput(trace_, graph_));
    GG_RETURN_IF_ERROR(CheckNotTheInput(save_, graph_));
    if (!save_.empty() && save_ == trace_) return Invalid("--save and --trace name the same file.");
    if (IsCapsuleFile(graph_)) return MeasureCapsule(servers, output);
    GG_ASSIGN_OR_RETURN(LoadedGraph loaded, LoadWhole(graph_, servers));
    if (loaded.program && !loaded.program->program().has_end_time()) {
      GG_RETURN_IF_ERROR(AskProgram(loaded, servers, output));
    }
    TellMainGraph(loaded, graph_);
    output.json().Set("summary", Summarize(loaded.snapshot));
    if (!loaded.file && !loaded.live) return Recall(loaded, servers, output);
    if (loaded.file && !CheckBeforeLaunch(loaded.snapshot, output)) return absl::OkStatus();
    GG_ASSIGN_OR_RETURN(const LiveGraph live, MakeLive(loaded, device_, servers, output));
    return Measure(live.graph, live.context, output);
  }

 private:
  absl::Status MeasureCapsule(Servers& servers, Output& output) {
    if (by_ == v1::GROUPING_UNSPECIFIED && !full_) by_ = v1::GROUPING_LINE;
    GG_ASSIGN_OR_RETURN(const CapsuleFile file, CapsuleFile::Open(graph_));
    GG_ASSIGN_OR_RETURN(const PlacedCapsule placed,
                        PlacedCapsule::Load(file, {.device = device_}, servers, output));
    return Measure(placed.capsule.graph(), placed.context, output);
  }

  // Makes `graph` one with new timings. If the program may not be asked, those that it has will do.
  absl::Status AskProgram(LoadedGraph& graph, Servers& servers, Output& output) {
    GG_RETURN_IF_ERROR(FetchTimeline(graph, servers));
    GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
    const v1::Program program = graph.program->program();
    const absl::StatusOr<std::string> timed =
        client.ProfileProgram(program, {graph.program_graph, launches_, timeout_});
    const bool barred = !program.allows_profile() || absl::IsPermissionDenied(timed.status()) ||
                        absl::IsUnauthenticated(timed.status());
    if (!timed.ok() && barred && launches_ == 0 && !graph.timeline.launches().empty()) {
      output.Remark(
          absl::StrCat("gpugraph: These timings are not new. ", timed.status().message()));
      return absl::OkStatus();
    }
    GG_RETURN_IF_ERROR(timed.status());
    GG_ASSIGN_OR_RETURN(graph, LoadWhole(absl::StrCat(program.name(), "#", *timed), servers));
    launches_ = 0;
    timeout_.reset();
    timed_now_ = true;
    return absl::OkStatus();
  }

  absl::Status Measure(const client::Graph& graph, const client::Context& context,
                       Output& output) const {
    output.json().Set("device", context.device());
    GG_ASSIGN_OR_RETURN(const v1::Summary summary, graph.Summary());
    output.json().Set("summary", summary);
    client::ProfileOptions options = {
        .timeout = timeout_,
        .include_timeline = !trace_.empty() || !save_.empty() || by_ != v1::GROUPING_UNSPECIFIED};
    if (launches_ > 0) options.launches = launches_;
    absl::StatusOr<v1::ProfileGraphResponse> reply = graph.Profile(options);
    if (!reply.ok()) return ReportFault(reply.status(), context, graph, output);
    const std::string title =
        absl::StrCat(Quote(graph.id()), " on ", DeviceLabel(context.device()));
    if (!options.include_timeline) {
      Print(title, reply->profile(), by_, output);
      return absl::OkStatus();
    }
    LoadedGraph timed{.timeline = std::move(*reply->mutable_timeline())};
    GG_ASSIGN_OR_RETURN(timed.snapshot, graph.Snapshot());
    Print(title, ComputeProfile(timed.snapshot, timed.timeline, by_), by_, output);
    return WriteFiles(timed, output);
  }

  void Print(const std::string& title, const v1::Profile& profile, v1::Grouping by,
             Output& output) const {
    output.json().Set("profile", profile);
    output.Print(title + "\n\n");
    if (by == v1::GROUPING_UNSPECIFIED) {
      return output.Print(full_ ? ProfileText(profile, SIZE_MAX) : ProfileText(profile));
    }
    output.json().Set("groups", Json::Array(profile.groups()));
    output.Print(absl::StrCat(ProfileHeadline(profile), "\n", TimeGroupsText(profile, by, full_)));
  }

  // For what cannot be launched, the timings that came with it.
  absl::Status Recall(LoadedGraph& graph, Servers& servers, Output& output) const {
    GG_RETURN_IF_ERROR(FetchTimeline(graph, servers));
    const v1::SnapshotInfo& info = graph.snapshot.info();
    if (graph.timeline.launches().empty() && info.origin() == v1::ORIGIN_RECORDED) {
      return Invalid(Quote(info.name()), " has no timings. Record it with --profile 20.");
    }
    if (graph.timeline.launches().empty()) {
      return Invalid(
          Quote(info.name()), " is ",
          info.origin() == v1::ORIGIN_IMPORTED ? "a DOT dump" : "a snapshot",
          ", with no timings and nothing to run. `gpugraph draw` marks its longest chain.");
    }
    if (!device_.empty() || launches_ > 0 || timeout_) {
      return Invalid(Quote(info.name()), " has saved timings and is not launched, so --device, ",
                     "--launches and --timeout do not apply.");
    }
    const bool by_default = by_ == v1::GROUPING_UNSPECIFIED && info.origin() == v1::ORIGIN_RECORDED;
    const v1::Grouping by = by_default ? v1::GROUPING_LINE : by_;
    const v1::Profile profile = ComputeProfile(graph.snapshot, graph.timeline, by);
    if (info.has_device()) output.json().Set("device", info.device());
    Print(absl::StrCat(timed_now_ ? "New" : "Saved", " timings of ",
                       Labelled(Quote(info.name()), Printable(LabelOf(graph))),
                       info.has_device() ? " on " + DeviceLabel(info.device()) : ""),
          profile, by, output);
    if (by_default) {
      output.Print(full_ ? "\n" + NodeTimesText(profile, SIZE_MAX)
                         : "--by module and --by kernel add up otherwise. --full has each node.\n");
    }
    return WriteFiles(graph, output);
  }

  absl::Status WriteFiles(const LoadedGraph& graph, Output& output) const {
    if (!trace_.empty()) {
      GG_RETURN_IF_ERROR(WriteFile(trace_, ChromeTrace(graph.snapshot, graph.timeline)));
      output.json().Set("trace", trace_);
      output.Print(absl::StrCat("\nWrote ", Printable(trace_), ", which Perfetto opens.\n"));
    }
    return save_.empty() ? absl::OkStatus() : SaveGraph(graph, save_, output);
  }

  std::string graph_;
  std::string device_;
  std::string trace_;
  std::string save_;
  v1::Grouping by_ = v1::GROUPING_UNSPECIFIED;
  bool full_ = false;
  bool timed_now_ = false;
  uint32_t launches_ = 0;
  std::optional<absl::Duration> timeout_;
};

}  // namespace

std::unique_ptr<Command> NewProfile() { return std::make_unique<ProfileCommand>(); }

}  // namespace gpugraph::cli
