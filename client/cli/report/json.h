// JSON as --json prints it. Unlike protobuf's own mapping, every number is a JSON number, keys stay
// in snake_case, and zeros and empty lists are not left out.
#pragma once

#include <google/protobuf/message.h>

#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "gpugraph/v1/types.pb.h"

namespace gpugraph::cli {

// One value, kept as its text: a tree of a large snapshot would take ten times the memory.
class Json {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Json(absl::string_view text);
  Json(const std::string& text) : Json(absl::string_view(text)) {}
  Json(const char* text) : Json(absl::string_view(text)) {}
  template <std::integral T>
  Json(T value)
      : text_(std::same_as<T, bool> ? (value ? "true" : "false") : absl::StrCat(+value)) {}
  Json(double value);
  Json(const google::protobuf::Message& message);
  // NOLINTEND(google-explicit-constructor)

  // The bare number. JSON has none for "NaN", "Infinity" and "-Infinity", so those are strings.
  static Json Number(const v1::Scalar& number);

  static Json Array() { return Json(Raw(), "[]"); }
  template <typename Range>
  static Json Array(const Range& items) {
    Json array = Array();
    for (const auto& item : items) array.Append(item);
    return array;
  }
  // For an array.
  void Append(const Json& item);

  const std::string& text() const { return text_; }

 private:
  friend class JsonObject;
  struct Raw {};

  Json(Raw, std::string text) : text_(std::move(text)) {}

  std::string text_;
};

class JsonObject {
 public:
  // Replaces the value of a key that is there already.
  JsonObject& Set(absl::string_view key, Json value);
  // Sets a key for each of the message's fields. A duration `x` becomes the number `x_seconds`.
  JsonObject& SetFields(const google::protobuf::Message& message);

  operator Json() const;  // NOLINT(google-explicit-constructor)

 private:
  std::vector<std::pair<std::string, Json>> members_;
};

}  // namespace gpugraph::cli
