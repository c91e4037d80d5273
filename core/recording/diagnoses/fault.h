// fault: the device faulted, in a node, after a launch, or outside the graphs.
#pragma once

#include <string>

#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

// `mark` is the running node's index plus one.
v1::Finding FaultAtMark(const RecordedGraph& graph, uint32_t mark, const std::string& error,
                        bool only_graph_running, Places& places);

v1::Finding FaultAfterLaunch(const RecordedGraph& graph, const std::string& error, Places& places);

// `noticed` is the call that first failed by it.
v1::Finding FaultOutsideGraphs(const std::string& error, SiteId noticed, Places& places);

}  // namespace gpugraph::recorder
