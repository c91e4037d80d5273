// The probe's parts. Each adds the hooks for its own calls, in the file of its name.
#pragma once

#include <cstdint>

#include "core/device/cuda/driver/driver.h"

namespace gpugraph::recorder {

void HookMemory();
void HookPools();
void HookCaptures();
void HookWork();
void HookGraphs();
void HookInstances();
void HookLaunches();

// How many allocations and blocks have been released.
uint64_t ReleaseCount();

}  // namespace gpugraph::recorder
