// gpugraph show
#include <utility>

#include "client/cli/build_graph.h"
#include "client/cli/command.h"
#include "client/cli/load_graph.h"
#include "core/analysis/checks/checks.h"
#include "core/base/limits.h"
#include "core/formats/outline/outline.h"
#include "core/snapshot/summary.h"

namespace gpugraph::cli {
namespace {

class ShowCommand : public Command {
 public:
  Usage Describe() override {
    return {"show",
            "Print a graph's summary and outline. A graph file is built, and read back",
            {GraphArgument(graph_),
             DeviceFlag(device_),
             {"--full", "", "List every node with its parameters, accesses and edges",
              Into(full_)}},
            "  gpugraph show examples/graphs/heat.yaml --full\n"
            "  gpugraph show model.dot\n"
            "  gpugraph show axpy --server unix:/tmp/gpugraph.sock --json"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_ASSIGN_OR_RETURN(LoadedGraph graph, LoadGraph(graph_, servers));
    if (graph.file) {
      GG_RETURN_IF_ERROR(ReadBackIfPossible(graph, servers, output));
    } else if (!device_.empty()) {
      return Invalid("--device applies only to a graph file.");
    }
    const v1::Summary summary = Summarize(graph.snapshot);
    if (output.as_json()) {
      output.json().Set("summary", summary).Set("snapshot", graph.snapshot);
      if (!graph.resource_name.empty()) output.json().Set("resource_name", graph.resource_name);
    } else {
      output.Print(SummaryText(summary) + "\n");
      output.Print(full_ ? ListingText(graph.snapshot, kMaxNodes) : OutlineText(graph.snapshot));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ReadBackIfPossible(LoadedGraph& graph, Servers& servers, Output& output) const {
    const auto keep_plan = [&](absl::string_view why) {
      output.json().Set("not_built", why);
      output.Print(absl::StrCat("This is the file's plan. ", why, "\n\n"));
      return absl::OkStatus();
    };
    if (PreventsLaunch(RunChecks(graph.snapshot))) {
      return keep_plan("It has errors that prevent a launch, which `gpugraph check` lists.");
    }
    GG_ASSIGN_OR_RETURN(const client::Context* context, servers.CreateContext(device_));
    if (!graph.file->spec.modules().empty() && context->device().kind() == v1::DEVICE_KIND_CPU &&
        (device_.empty() || device_ == "auto")) {
      return keep_plan("Its modules need a GPU, and the host has none.");
    }
    GG_ASSIGN_OR_RETURN(const client::Graph built, BuildGraph(*graph.file, *context, output));
    GG_ASSIGN_OR_RETURN(graph.snapshot, built.Snapshot());
    return absl::OkStatus();
  }

  std::string graph_;
  std::string device_;
  bool full_ = false;
};

}  // namespace

std::unique_ptr<Command> NewShow() { return std::make_unique<ShowCommand>(); }

}  // namespace gpugraph::cli
