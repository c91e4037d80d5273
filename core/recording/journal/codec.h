// Events as bytes. Protobuf would do this, but a program may have loaded another version of it.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "core/recording/journal/events.h"

namespace gpugraph::recorder {

std::string Encode(Event event);
// Nothing if they are not the bytes of one event, as a program that writes astray could cause.
std::optional<Event> Decode(absl::string_view bytes);

}  // namespace gpugraph::recorder
