// The cpu device: it really runs graphs, on threads, with the built-in kernels.
#pragma once

#include <memory>

#include "core/device/device.h"

namespace gpugraph::cpu {

v1::Device Describe();

// It takes over the process's handling of SIGSEGV, to report a kernel's fault as a GPU does.
std::unique_ptr<Device> Open();

}  // namespace gpugraph::cpu
