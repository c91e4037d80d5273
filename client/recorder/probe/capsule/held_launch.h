// Holds the launch that a capsule may be wanted of, before it and after it, while the collector
// reads what it needs. The program's other threads wait at their next call of the driver.
#pragma once

#include "client/recorder/probe/calls.h"

namespace gpugraph::recorder {

// Starts to keep what a capsule needs, if one is wanted.
void PrepareForCapsule();

// These enclose every launch that is no part of a capture. The first comes after its event.
void HoldBeforeLaunch(Handle instance, CUstream stream);
void HoldAfterLaunch(const DriverCall& call, CUstream stream);

}  // namespace gpugraph::recorder
