// The sentence for a daemon that did not answer.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace gpugraph::client {

// `status` is that of a call that was given `timeout`.
std::string CannotReach(absl::string_view address, const absl::Status& status,
                        absl::Duration timeout);

}  // namespace gpugraph::client
