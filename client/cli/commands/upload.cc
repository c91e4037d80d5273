// gpugraph upload
#include "client/cli/commands/command.h"
#include "client/cli/input/load_graph.h"
#include "client/cli/report/graph_list.h"
#include "core/base/text.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"

namespace gpugraph::cli {
namespace {

class UploadCommand : public Command {
 public:
  Usage Describe() override {
    return {"upload",
            "Store a graph's snapshot in a server's archive",
            {{"FILE", "", "A graph file, a DOT dump, a saved snapshot or a recording", Into(path_)},
             {"--name", "NAME", "Its name there (default: its own, numbered if that is taken)",
              IntoUtf8(name_)}},
            "  gpugraph upload model.dot --name decode-v2 --server unix:/tmp/gpugraph.sock"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_RETURN_IF_ERROR(servers.Require("upload"));
    GG_ASSIGN_OR_RETURN(LoadedGraph graph, LoadFromFile(path_));
    GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
    output.json() = GraphJson(graph);
    ClearAddresses(graph.snapshot);
    GG_ASSIGN_OR_RETURN(const v1::Graph entry, client.UploadSnapshot(AsSaved(graph), name_));
    Json graphs = Json::Array();
    graphs.Append(ResourceJson(client.address(), entry));
    output.json().Set("resource_name", entry.name()).Set("graphs", graphs);
    output.Print(absl::StrCat("Stored ", Count(entry.node_count(), "node"), " as ",
                              Printable(entry.name()), ", until ", ExpiryText(entry), ".\n"));
    return absl::OkStatus();
  }

 private:
  std::string path_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Command> NewUpload() { return std::make_unique<UploadCommand>(); }

}  // namespace gpugraph::cli
