// Where in the program a call came from. Each place is reported once, and then goes by its number.
#pragma once

#include <optional>

#include "client/recorder/probe/python_frames.h"

namespace gpugraph::recorder {

// It may wait for the dynamic loader, so call it with no lock held.
SiteId CurrentSite(const std::optional<PythonPlace>& python = CurrentPythonPlace());

}  // namespace gpugraph::recorder
