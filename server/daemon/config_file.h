// --config: a YAML file whose keys are the other flags.
#pragma once

#include <CLI/App.hpp>

namespace gpugraph {

// A flag on the command line replaces its key.
void AddConfigFlag(CLI::App& app);

}  // namespace gpugraph
