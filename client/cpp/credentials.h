// The daemon asks its peers with this too, so it lives in core.
#pragma once

#include "core/remote/credentials.h"  // IWYU pragma: export
