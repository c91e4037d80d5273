// The probe's parts. Each adds the hooks for its own calls, in the file of its name.
#pragma once

#include <cstdint>

namespace gpugraph::recorder {

void HookStreams();
void HookMemory();
void HookFunctions();
void HookCaptures();
void HookWork();
void HookGraphs();
void HookInstances();
void HookUpdates();
void HookLaunches();
void HookFaults();
void HookWatcher();
void HookCode();
void HookSharedMemory();

// Hooks whatever of PyTorch has been loaded by now.
void FollowPools();
// How many allocations and blocks have been released.
uint64_t ReleaseCount();

}  // namespace gpugraph::recorder
