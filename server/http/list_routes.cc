// /api/v1/devices, contexts, graphs and graph.
#include <algorithm>
#include <vector>

#include "core/base/error.h"
#include "core/findings/report.h"
#include "server/http/json.h"
#include "server/http/routes.h"

namespace gpugraph::http {
namespace {

constexpr size_t kMaxListedGraphs = 200;
// A list must answer at once, and the checks of a larger graph may not.
constexpr uint64_t kMaxNodesCheckedForList = 20'000;

std::string FindingCountsJson(const v1::CheckReport& report) {
  return JsonObject()
      .AddNumber("errors", CountFindings(report, v1::SEVERITY_ERROR))
      .AddNumber("warnings", CountFindings(report, v1::SEVERITY_WARNING))
      .Finish();
}

// An archive entry is described from the list alone, so that polling reads no snapshot from disk.
std::string EntryJson(Registry& registry, const v1::Graph& graph) {
  JsonObject entry;
  entry.Add("graph", graph);
  if (graph.has_archived()) {
    if (graph.archived().has_fault() &&
        graph.archived().fault().graph() == graph.archived().source()) {
      entry.Add("fault", graph.archived().fault());
    }
  } else if (const auto found = registry.FindGraph(graph.name()); found.ok()) {
    const v1::Context context = found->context->record().Describe();
    if (context.fault().graph() == graph.name()) entry.Add("fault", context.fault());
    if (graph.node_count() <= kMaxNodesCheckedForList && IsReadable(*found->graph)) {
      entry.Add("findings", FindingCountsJson(*found->graph->Findings().report));
    }
  }
  return entry.Finish();
}

Reply GetGraphs(Registry& registry, const Request& request) {
  v1::GraphFilter filter;
  filter.set_name_contains(request.Parameter("name_contains"));
  std::vector<v1::Graph> graphs = registry.ListGraphs("", filter);
  std::ranges::stable_partition(graphs, [](const auto& graph) { return !graph.has_archived(); });
  std::vector<std::string> entries(std::min(graphs.size(), kMaxListedGraphs));
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = EntryJson(registry, graphs[i]);
  JsonObject list;
  list.Add("graphs", JsonArray(entries)).AddNumber("total", graphs.size());
  if (const std::string problem = registry.ArchiveProblem(); !problem.empty()) {
    list.AddText("archive_problem", problem);
  }
  return {list.Finish()};
}

absl::StatusOr<Reply> GetGraph(Registry& registry, const Request& request) {
  GG_ASSIGN_OR_RETURN(const auto found, registry.FindGraph(request.Parameter("name")));
  return Reply{EntryJson(registry, found.graph->Describe())};
}

Reply GetContexts(Registry& registry, const Request& /*request*/) {
  v1::ListContextsResponse response;
  for (const auto& context : registry.List()) {
    *response.add_contexts() = context->record().Describe();
  }
  return {ToJson(response)};
}

}  // namespace

void AddListRoutes(Registry& registry, Routes& routes) {
  routes.get["/api/v1/devices"] = [&registry](const Request& /*request*/) {
    return Reply{ToJson(registry.devices().List())};
  };
  routes.get["/api/v1/contexts"] = std::bind_front(GetContexts, std::ref(registry));
  routes.get["/api/v1/graphs"] = std::bind_front(GetGraphs, std::ref(registry));
  routes.get["/api/v1/graph"] = std::bind_front(GetGraph, std::ref(registry));
}

}  // namespace gpugraph::http
