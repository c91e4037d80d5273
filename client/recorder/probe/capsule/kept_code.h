// Copies of the cubins that the program has loaded, as the driver cannot be asked for one later.
#pragma once

#include "client/recorder/ring/hold_line.h"
#include "core/device/cuda/driver/cupti.h"

namespace gpugraph::recorder {

// For CUPTI's callbacks about modules.
void KeepCode(const CUpti_ModuleResourceData& module);
void DropCode(const CUpti_ModuleResourceData& module);
// And none is kept from then on.
void DropAllCode();

FindCode::Answer CodeWith(CUfunction function);

}  // namespace gpugraph::recorder
