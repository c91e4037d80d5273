// Which graphs a listing or a watch is about.
#pragma once

#include <algorithm>

#include "absl/strings/match.h"
#include "gpugraph/v1/diagnostic_service.pb.h"

namespace gpugraph {

// `parent` is the start of the graph's name, or empty for any.
inline bool Matches(const v1::Graph& graph, const std::string& parent,
                    const v1::GraphFilter& filter) {
  return (parent.empty() || absl::StartsWith(graph.name(), parent + "/")) &&
         absl::StrContains(graph.name(), filter.name_contains()) &&
         (filter.device_id().empty() || filter.device_id() == graph.device_id()) &&
         (filter.context_states().empty() ||
          std::ranges::count(filter.context_states(), graph.context_state()) != 0);
}

}  // namespace gpugraph
