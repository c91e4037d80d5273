// A verbose DOT dump of any size, shaped like a transformer's, for tests and the benchmark.
#pragma once

#include <cstdint>
#include <string>

namespace gpugraph::test {

inline constexpr uint32_t kModelLayerNodes = 40;

// A healthy graph of `nodes` nodes. Each layer has a memset, a copy, three parallel projections and
// a chain of kernels. Unless `layers_repeat`, no two kernels have the same grid, so nothing folds.
std::string ModelDump(uint32_t nodes, bool layers_repeat = true);

}  // namespace gpugraph::test
