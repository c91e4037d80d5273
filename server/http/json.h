// JSON as text, so that a large message is converted once and is never held as a tree.
#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace gpugraph::http {

// Protobuf's own mapping, with the fields' snake_case names.
std::string ToJson(const google::protobuf::Message& message);
// Bytes that are not UTF-8 are replaced.
std::string JsonString(absl::string_view text);
// Each item is JSON already.
std::string JsonArray(const std::vector<std::string>& items);

class JsonObject {
 public:
  // `key` needs no escaping, and `json` is JSON already.
  JsonObject& Add(absl::string_view key, absl::string_view json);
  JsonObject& Add(absl::string_view key, const google::protobuf::Message& message) {
    return Add(key, ToJson(message));
  }
  JsonObject& AddNumber(absl::string_view key, uint64_t number);
  JsonObject& AddText(absl::string_view key, absl::string_view text) {
    return Add(key, JsonString(text));
  }

  // Leaves nothing behind.
  std::string Finish();

 private:
  std::string text_ = "{";
};

}  // namespace gpugraph::http
