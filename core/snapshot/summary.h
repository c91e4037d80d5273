// The figures of a snapshot.
#pragma once

#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

v1::Summary Summarize(const v1::Snapshot& snapshot);

}  // namespace gpugraph
