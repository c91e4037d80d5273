// The program's NVTX ranges, which NVTX tells of to the library in NVTX_INJECTION64_PATH.
#pragma once

#include <string>

namespace gpugraph::recorder {

// The ranges that the calling thread has pushed, the outermost first, joined by "/".
std::string CurrentNvtxRange();

}  // namespace gpugraph::recorder
