// gpugraph diff
#include "core/analysis/diff/diff.h"

#include "client/cli/commands/command.h"
#include "client/cli/input/load_graph.h"

namespace gpugraph::cli {
namespace {

class DiffCommand : public Command {
 public:
  Usage Describe() override {
    return {"diff",
            "List what turns graph A into graph B, and predict an in-place update",
            {GraphArgument(before_, "A"), GraphArgument(after_, "B")},
            "  gpugraph diff batch1.dot batch8.dot\n"
            "  gpugraph diff axpy examples/graphs/axpy.yaml --server unix:/tmp/gpugraph.sock"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_ASSIGN_OR_RETURN(const LoadedGraph before, LoadGraph(before_, servers));
    GG_ASSIGN_OR_RETURN(const LoadedGraph after, LoadGraph(after_, servers));
    const v1::Diff diff = DiffSnapshots(before.snapshot, after.snapshot);
    if (output.as_json()) {
      output.json().SetFields(diff).Set("before", GraphJson(before)).Set("after", GraphJson(after));
    }
    output.Print(StaleText(before) + StaleText(after) + DiffText(diff));
    if (!diff.changes().empty()) output.BadNews();
    return absl::OkStatus();
  }

 private:
  std::string before_;
  std::string after_;
};

}  // namespace

std::unique_ptr<Command> NewDiff() { return std::make_unique<DiffCommand>(); }

}  // namespace gpugraph::cli
