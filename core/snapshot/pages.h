// A snapshot in bounded parts.
#pragma once

#include <array>
#include <cstdint>

#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// How many items of each of a snapshot's lists earlier pages held.
using PageCursor = std::array<uint32_t, 6>;

// Adds to `page` the next items of each list: at most `max_items` of each, unless that is 0, and
// about kPageBytes in all. Returns whether any remain.
// A page in an arena borrows its items, so it is only for reading, while the snapshot lasts.
bool FillPage(const v1::Snapshot& snapshot, uint32_t max_items, PageCursor& cursor,
              v1::Snapshot& page);

}  // namespace gpugraph
