// A trial of a device: a context of its own, which builds a small graph, runs it and checks it.
#pragma once

#include <memory>

#include "server/devices/device_monitor.h"

namespace gpugraph {

std::shared_ptr<Canary> NewCanary(const v1::Device& device);

}  // namespace gpugraph
