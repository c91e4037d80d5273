// Cleaning up after Ctrl-C.
#pragma once

#include <functional>

namespace gpugraph::cli {

// On SIGINT, SIGTERM or SIGHUP, calls `clean_up` on a thread of its own and then dies of that
// signal. A second signal does not wait for it. Call this before any other thread starts.
void OnInterrupt(std::function<void()> clean_up);

}  // namespace gpugraph::cli
