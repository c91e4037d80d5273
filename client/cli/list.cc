// gpugraph list
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/cli/command.h"
#include "client/cli/fleet.h"
#include "client/cli/table.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

struct Holdings {
  std::vector<v1::Context> contexts;
  std::vector<v1::Graph> graphs;
};

absl::StatusOr<Holdings> AskForHoldings(const client::Client& client) {
  Holdings holdings;
  GG_ASSIGN_OR_RETURN(holdings.contexts, client.ListContexts());
  GG_ASSIGN_OR_RETURN(holdings.graphs, client.ListGraphs());
  return holdings;
}

// `name` is the short one, as people type it.
template <typename Resource>
Json ResourceJson(const std::string& server, const Resource& resource) {
  return JsonObject()
      .Set("server", server)
      .SetFields(resource)
      .Set("name", ShortName(resource.name()))
      .Set("resource_name", resource.name());
}

std::string StateWords(v1::ContextState state) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(v1::ContextState_Name(state)),
                             {{"context_state_", ""}, {"_", " "}});
}

class ListCommand : public Command {
 public:
  Usage Describe() override {
    return {"list",
            "List the graphs that one server or several hold",
            {},
            "  gpugraph list --server unix:/tmp/gpugraph.sock"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    Json graphs = Json::Array();
    Json contexts = Json::Array();
    output.json().Set("graphs", graphs).Set("contexts", contexts).Set("unreachable", Json::Array());
    if (servers.addresses().empty()) {
      output.Print("No graphs: a private daemon starts empty. Name a running one with --server.\n");
      return absl::OkStatus();
    }
    GG_ASSIGN_OR_RETURN(const auto answers, AskAll<Holdings>(servers, output, AskForHoldings));

    std::vector<Row> rows = {
        {"SERVER", "NAME", "DEVICE", "NODES", "REVISION", "LAUNCHES", "STATE", "RESOURCE NAME"}};
    size_t context_count = 0;
    for (const auto& [server, holdings] : answers) {
      context_count += holdings.contexts.size();
      for (const v1::Context& context : holdings.contexts) {
        contexts.Append(ResourceJson(server, context));
      }
      for (const v1::Graph& graph : holdings.graphs) {
        graphs.Append(ResourceJson(server, graph));
        rows.push_back(
            {servers.addresses().size() > 1 ? server : "", std::string(ShortName(graph.name())),
             graph.device_id(), Grouped(graph.node_count()), Grouped(graph.revision()),
             Grouped(graph.launch_count()), StateWords(graph.context_state()), graph.name()});
      }
    }
    output.json().Set("graphs", graphs).Set("contexts", contexts);
    output.Print(rows.size() > 1
                     ? TableText(std::move(rows))
                     : absl::StrCat("No graphs, and ", Count(context_count, "context"), ".\n"));
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Command> NewList() { return std::make_unique<ListCommand>(); }

}  // namespace gpugraph::cli
