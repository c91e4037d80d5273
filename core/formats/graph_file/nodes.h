// The nodes of a graph file, with their bodies and edges.
#pragma once

#include "core/formats/graph_file/value.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph::graph_file {

// Adds the top-level nodes to `spec`, which holds the file's declarations already.
void ReadNodes(const Value& nodes, v1::GraphSpec& spec);

}  // namespace gpugraph::graph_file
