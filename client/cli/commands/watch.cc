// gpugraph watch
#include "absl/time/clock.h"
#include "client/cli/commands/command.h"
#include "client/cli/report/graph_list.h"
#include "core/base/duration.h"
#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

std::string GraphNews(const v1::Graph& graph) {
  std::string text = absl::StrCat(StateWords(graph), ", ", Count(graph.node_count(), "node"));
  if (graph.has_archived()) return text;
  absl::StrAppend(&text, ", revision ", Grouped(graph.revision()), ", ",
                  Grouped(graph.launch_count()),
                  graph.launch_count() == 1 ? " launch" : " launches");
  if (graph.has_latency()) {
    const std::vector<std::string> latency = LatencyCells(graph);
    absl::StrAppend(&text, ", p50 ", latency[0], ", p99 ", latency[2]);
  }
  return text;
}

void ReportUpdate(const std::string& server, const v1::WatchGraphsResponse& update,
                  Output& output) {
  const absl::Time now = absl::Now();
  const std::string clock = absl::FormatTime("%H:%M:%S  ", now, absl::LocalTimeZone());
  Json graphs = Json::Array();
  std::string text;
  for (const v1::Graph& graph : update.graphs()) {
    graphs.Append(ResourceJson(server, graph));
    absl::StrAppend(&text, clock, Printable(graph.name()), "  ", GraphNews(graph), "\n");
  }
  for (const std::string& name : update.removed()) {
    absl::StrAppend(&text, clock, Printable(name), "  gone\n");
  }
  output.json()
      .Set("time", ToProto(now))
      .Set("graphs", graphs)
      .Set("removed", Json::Array(update.removed()));
  output.Print(text.empty()
                   ? absl::StrCat(clock, "No graphs yet",
                                  update.archive_problem().empty() ? "" : " outside the archive",
                                  ".\n")
                   : text);
}

class WatchCommand : public Command {
 public:
  Usage Describe() override {
    std::vector<Flag> flags = FilterFlags(request_);
    flags.push_back({"--count", "N", "Stop after N updates", Into(count_, 1)});
    return {"watch", "Print a server's graphs, and then each change", flags,
            "  gpugraph watch --server unix:/tmp/gpugraph.sock\n"
            "  gpugraph watch --server gpu-7:7411 --state faulted --json"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_RETURN_IF_ERROR(servers.Require("watch"));
    GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
    client::GraphWatch watch = client.WatchGraphs(request_.parent(), request_.filter());
    for (uint64_t updates = 1; output.writable(); ++updates) {
      GG_ASSIGN_OR_RETURN(const v1::WatchGraphsResponse update, watch.Next());
      if (updates == 1 && !update.archive_problem().empty()) {
        ReportArchiveProblem(client.address(), update.archive_problem(), output);
      }
      ReportUpdate(client.address(), update, output);
      if (updates == count_) break;
      output.NextObject();
    }
    return absl::OkStatus();
  }

 private:
  v1::ListGraphsRequest request_;
  uint32_t count_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewWatch() { return std::make_unique<WatchCommand>(); }

}  // namespace gpugraph::cli
