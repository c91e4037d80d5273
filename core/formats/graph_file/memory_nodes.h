// The ranges, copies and memsets of a graph file.
#pragma once

#include "core/formats/graph_file/value.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph::graph_file {

v1::BufferRange Range(const Value& value);
v1::Memcpy Memcpy(const Value& value);
v1::Memset Memset(const Value& value);

}  // namespace gpugraph::graph_file
