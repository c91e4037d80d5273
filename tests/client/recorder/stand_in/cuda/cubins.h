// What CUPTI shows of a module: an ELF file with symbols, and no code.
#pragma once

#include <cstdint>

#include "tests/client/recorder/stand_in/image.h"

namespace gpugraph::stand_in {

// Every module has this one variable, an int.
inline constexpr char kVariable[] = "counter";

// The caller holds the driver's lock.
void AnnounceModule(const Image& image, uint32_t id);

}  // namespace gpugraph::stand_in
