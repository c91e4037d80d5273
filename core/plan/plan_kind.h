// What a plan holds, relative to the one before it.
#pragma once

#include <cstdint>

namespace gpugraph {

enum class PlanKind : uint8_t {
  kWhole,     // the whole graph
  kAppended,  // nodes that follow the top level, with their edges
  kValues,    // existing nodes with new values, and their places left out
};

}  // namespace gpugraph
