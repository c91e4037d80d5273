// Protobuf's JSON, as the stored formats use it.
#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace gpugraph {

// The number after `key`, or 0 if it is none. Nothing if the key is absent. It is found without
// parsing, since a newer version may well have fields that do not parse.
std::optional<uint64_t> VersionInJson(absl::string_view text, absl::string_view key);

// An error says that it is not a whole `what`.
absl::Status ParseJson(absl::string_view text, absl::string_view what,
                       google::protobuf::Message& message);
std::string JsonText(const google::protobuf::Message& message, bool indented);

}  // namespace gpugraph
