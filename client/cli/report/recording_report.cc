#include "client/cli/report/recording_report.h"

#include <algorithm>

#include "client/cli/report/post_mortem.h"
#include "client/cli/report/table.h"
#include "core/base/text.h"
#include "core/model/describe.h"

namespace gpugraph::cli {
namespace {

constexpr size_t kMaxListedGraphs = 20;

std::string CountOf(const Recording::Graph& graph, v1::Severity severity) {
  const auto count =
      std::ranges::count(graph.seen.report().findings(), severity, &v1::Finding::severity);
  return count == 0 ? "" : Grouped(count);
}

}  // namespace

std::string RecordingText(const Recording& recording) {
  std::vector<Row> rows = {
      {"GRAPH", "PROCESS", "NODES", "LAUNCHES", "UPDATES", "ERRORS", "WARNINGS", "MADE AT"}};
  for (const Recording::Graph& graph : recording.graphs()) {
    if (rows.size() > kMaxListedGraphs) break;
    const v1::Observations& seen = graph.seen;
    rows.push_back(
        {graph.name, absl::StrCat(seen.process_id()),
         seen.capture_failed() ? "failed" : Grouped(graph.node_count), Grouped(seen.launch_count()),
         graph.revision > 1 ? Grouped(graph.revision - 1) : "", CountOf(graph, v1::SEVERITY_ERROR),
         CountOf(graph, v1::SEVERITY_WARNING), LocationText(seen.location())});
  }
  std::string text = TableText(rows);
  if (const size_t more = recording.graphs().size() + 1 - rows.size(); more > 0) {
    absl::StrAppend(&text, "... and ", Grouped(more), " more, which --json lists\n");
  }
  for (const auto& [number, process] : recording.processes()) {
    if (process.instances_made() == 0) continue;
    absl::StrAppend(&text, "Process ", process.process_id(), " made ",
                    Count(process.instances_made(), "instance"), ": at most ",
                    Grouped(process.peak_live_instances()), " alive at once, and ",
                    Grouped(process.live_instances()), " at the end.\n");
  }
  return text;
}

std::string RecordingWarnings(const Recording& recording) {
  std::string text;
  for (const auto& [number, process] : recording.processes()) {
    for (const std::string& warning : process.warnings()) {
      absl::StrAppend(&text, "gpugraph: warning: Process ", process.process_id(), ": ",
                      Printable(warning), "\n");
    }
  }
  return text;
}

void AddRecordingJson(const Recording& recording, JsonObject& json) {
  Json graphs = Json::Array();
  for (const Recording::Graph& graph : recording.graphs()) {
    graphs.Append(JsonObject()
                      .Set("name", graph.name)
                      .Set("process_id", graph.seen.process_id())
                      .Set("revision", graph.revision)
                      .Set("node_count", graph.node_count)
                      .Set("launch_count", graph.seen.launch_count())
                      .Set("capture_failed", graph.seen.capture_failed())
                      .Set("location", graph.seen.location()));
  }
  Json processes = Json::Array();
  for (const auto& [number, process] : recording.processes()) processes.Append(process);
  json.Set("graphs", graphs).Set("processes", processes);
  for (const Recording::Graph& graph : recording.graphs()) {
    for (const v1::Finding& finding : graph.seen.report().findings()) {
      if (finding.code() == "fault" || finding.code() == "hang")
        json.Set("fault", FaultJson(finding));
    }
  }
}

}  // namespace gpugraph::cli
