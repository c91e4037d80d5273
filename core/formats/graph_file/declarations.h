// What a graph file declares before its nodes.
#pragma once

#include <filesystem>

#include "core/formats/graph_file/value.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph::graph_file {

v1::BufferSpec Buffer(const Value& value);
v1::Variable Variable(const Value& value);
v1::Condition Condition(const Value& value);
// Reads the module's own file, if it names one, relative to `folder`.
v1::ModuleSpec Module(const Value& value, const std::filesystem::path& folder);

}  // namespace gpugraph::graph_file
