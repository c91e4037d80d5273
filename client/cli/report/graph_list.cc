#include "client/cli/report/graph_list.h"

#include "absl/strings/match.h"
#include "core/base/duration.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/outline/node_text.h"

namespace gpugraph::cli {

std::vector<Flag> FilterFlags(v1::ListGraphsRequest& request) {
  const auto set_parent = [&request](const std::string& parent) {
    if (!request.parent().empty()) return Invalid("Give only one of --context and --archive.");
    request.set_parent(parent);
    return absl::OkStatus();
  };
  const auto context = [set_parent](const std::string& given) {
    std::string name;
    GG_RETURN_IF_ERROR(IntoUtf8(name)(given));
    return set_parent(absl::StrContains(name, '/') ? name : ContextName(name));
  };
  v1::GraphFilter& filter = *request.mutable_filter();
  return {{"--name", "TEXT", "Only those with this text in their resource name",
           IntoUtf8(*filter.mutable_name_contains())},
          {"--device", "ID", "Only those on this device, such as cuda:0",
           IntoUtf8(*filter.mutable_device_id())},
          {"--state", "STATE", "Only those whose context is ready, faulted and so on. It repeats",
           IntoEnums(*v1::ContextState_descriptor(), *filter.mutable_context_states()),
           /*repeats=*/true},
          {"--context", "NAME", "Only those of this context", context},
          {"--archive", "", "Only uploads and stored post-mortems",
           [set_parent](const std::string&) { return set_parent(std::string(kArchiveParent)); }}};
}

void ReportArchiveProblem(const std::string& server, const std::string& problem, Output& output) {
  output.Remark(absl::StrCat("gpugraph: The archive of ", server, " is not listed. ", problem));
  output.BadNews();
}

std::string StateWords(const v1::Graph& graph) {
  if (graph.has_archived() && graph.archived().source().empty()) return "uploaded";
  return absl::StrCat(EnumWords(v1::ContextState_Name(graph.context_state()), "CONTEXT_STATE_"),
                      graph.has_archived() ? ", archived" : "");
}

std::vector<std::string> LatencyCells(const v1::Graph& graph) {
  const auto cell = [&](const google::protobuf::Duration& time) {
    return graph.has_latency() ? TimeText(absl::ToInt64Nanoseconds(FromProto(time))) : "";
  };
  return {cell(graph.latency().p50()), cell(graph.latency().p95()), cell(graph.latency().p99())};
}

std::string ExpiryText(const v1::Graph& graph) {
  if (!graph.archived().has_expire_time()) return "";
  return absl::FormatTime("%Y-%m-%d %H:%M", FromProto(graph.archived().expire_time()),
                          absl::LocalTimeZone());
}

}  // namespace gpugraph::cli
