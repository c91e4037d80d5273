// The flags that set the daemon's limits.
#pragma once

#include "server/records/limits.h"

namespace CLI {
class App;
}

namespace gpugraph {

// Parsing fills in `limits`, whose values until then are the defaults.
void AddLimitFlags(CLI::App& app, Limits& limits);

}  // namespace gpugraph
