// The floor of a launch: the driver API in this process.
#pragma once

#include <functional>

#include "gpugraph/v1/device.pb.h"

namespace gpugraph::bench {

// Does nothing, like the kernel of the graphs that it is compared with.
inline constexpr char kIdlePtx[] = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry idle(.param .u32 value) { ret; })";

// Returns what launches a chain of that kernel and waits for it.
std::function<void()> NativeLaunch(const v1::Device& device, int nodes);

}  // namespace gpugraph::bench
