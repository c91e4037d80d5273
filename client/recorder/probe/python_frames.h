// The calling thread's place in a Python program.
#pragma once

#include <optional>

#include "core/recording/journal/events.h"

namespace gpugraph::recorder {

struct PythonPlace {
  // The innermost frame outside the frameworks and the standard library, or else the innermost.
  Frame frame;
  // Whether torch.compile's manager of graphs is at work, which keeps a pool for them.
  bool in_graph_trees = false;
};

// Nothing if the thread runs no Python, or not CPython 3.9 to 3.14. It neither needs nor takes the
// GIL, which could deadlock: only this thread changes its frames.
std::optional<PythonPlace> CurrentPythonPlace();

}  // namespace gpugraph::recorder
