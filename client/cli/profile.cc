// gpugraph profile
#include "core/analysis/profile/profile.h"

#include "client/cli/build_graph.h"
#include "client/cli/command.h"
#include "client/cli/device_report.h"
#include "client/cli/live_graph.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/formats/trace/trace.h"
#include "core/snapshot/summary.h"

namespace gpugraph::cli {
namespace {

class ProfileCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "profile",
        "Launch a graph several times, and time each node",
        {{"GRAPH", "", "A graph file, or the name of a graph on the server", Into(graph_)},
         DeviceFlag(device_),
         {"--launches", "N", "How many launches to time (default 20)", Into(options_.launches, 1)},
         {"--trace", "FILE", "Write a trace that Perfetto opens", Into(trace_)},
         TimeoutFlag(options_.timeout)},
        "  gpugraph profile examples/graphs/heat.yaml --launches 100 --trace heat.trace.json"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_RETURN_IF_ERROR(CheckNotTheInput(trace_, graph_));
    options_.include_timeline = !trace_.empty();
    GG_ASSIGN_OR_RETURN(const LoadedGraph loaded, LoadGraph(graph_, servers));
    output.json().Set("summary", Summarize(loaded.snapshot));
    if (loaded.file && !CheckBeforeLaunch(loaded.snapshot, output)) return absl::OkStatus();
    GG_ASSIGN_OR_RETURN(const LiveGraph live, MakeLive(loaded, device_, servers, output));
    return Measure(live.graph, live.context, output);
  }

 private:
  absl::Status Measure(const client::Graph& graph, const client::Context& context,
                       Output& output) const {
    output.json().Set("device", context.device());
    GG_ASSIGN_OR_RETURN(const v1::Summary summary, graph.Summary());
    output.json().Set("summary", summary);
    const absl::StatusOr<v1::ProfileGraphResponse> reply = graph.Profile(options_);
    if (!reply.ok()) return ReportFault(reply.status(), context, output);
    output.json().Set("profile", reply->profile());
    output.Print(absl::StrCat(Quote(graph.id()), " on ", DeviceLabel(context.device()), "\n\n",
                              ProfileText(reply->profile())));
    if (trace_.empty()) return absl::OkStatus();

    GG_ASSIGN_OR_RETURN(const v1::Snapshot snapshot, graph.Snapshot());
    GG_RETURN_IF_ERROR(WriteFile(trace_, ChromeTrace(snapshot, reply->timeline())));
    output.json().Set("trace", trace_);
    output.Print(absl::StrCat("\nWrote ", Printable(trace_), ", which Perfetto opens.\n"));
    return absl::OkStatus();
  }

  std::string graph_;
  std::string device_;
  std::string trace_;
  client::ProfileOptions options_;
};

}  // namespace

std::unique_ptr<Command> NewProfile() { return std::make_unique<ProfileCommand>(); }

}  // namespace gpugraph::cli
