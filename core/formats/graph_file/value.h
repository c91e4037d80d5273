// Typed access to a file's values. A mistake is noted with its line and reading goes on with a
// default, so that the code for the format reads like the format.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "core/formats/graph_file/graph_file.h"
#include "core/formats/graph_file/yaml_tree.h"

namespace gpugraph::graph_file {

// What all values of one file share.
struct Reading {
  GraphFile& file;
  absl::Status first_error;
  // The field of the spec that is being filled, and its line.
  std::string field;
  uint32_t field_line = 0;
};

class Fields;

// One value of the file, or the absence of one, which reads as zero or empty.
class Value {
 public:
  using Visitor = absl::FunctionRef<void(const Value&)>;

  Value(Reading& reading, const YamlNode& node) : Value(reading, &node, "", node.line) {}

  explicit operator bool() const { return node_ != nullptr; }
  bool IsMap() const { return node_ != nullptr && node_->kind == YamlNode::kMap; }
  bool IsList() const { return node_ != nullptr && node_->kind == YamlNode::kList; }
  // Whether it is this keyword, in any letter case.
  bool Is(absl::string_view keyword) const;

  const std::string& Text() const;
  bool Bool() const;
  v1::Scalar Number() const;
  v1::Scalar Number(v1::DataType type) const;
  v1::DataType Type() const;
  int64_t Signed(v1::DataType type) const { return Number(type).integer(); }
  template <typename T>
  T Unsigned() const {
    return static_cast<T>(Whole(0, std::numeric_limits<T>::max()));
  }
  // For the sizes where the API would take a 0 to mean something else.
  template <typename T>
  T Positive() const {
    return static_cast<T>(Whole(1, std::numeric_limits<T>::max()));
  }
  template <typename Enum>
  Enum Keyword(std::initializer_list<std::pair<absl::string_view, Enum>> choices) const {
    std::vector<absl::string_view> words;
    for (const auto& [word, meaning] : choices) {
      if (Is(word)) return meaning;
      words.push_back(word);
    }
    if (*this) FailChoice(words);
    return Enum{};
  }

  // A list's items. Any other value is a list of one.
  std::vector<Value> Items() const;
  // One to three items, for x, y and z. Those not given are absent.
  std::vector<Value> Dimensions() const;
  // A map's keys and values, as written.
  std::vector<std::pair<Value, Value>> Entries() const;
  // A map that may have only these keys. `noun` is such as "a kernel".
  Fields Map(absl::string_view noun, std::initializer_list<absl::string_view> keys) const;

  // These record that the value fills `field` of the spec, within the field being filled.
  const Value& Mark(absl::string_view field) const;
  void As(absl::string_view field, absl::FunctionRef<void()> read) const;
  void Each(absl::string_view field, Visitor read) const;

  v1::SourceLocation Location() const;
  // Where the first line of its text stands.
  v1::SourceLocation TextLocation() const;

  bool failed() const { return !reading_->first_error.ok(); }
  template <typename... Parts>
  void Fail(const Parts&... parts) const {
    if (!failed()) FailWith(absl::StrCat(parts...));
  }
  // Says that the value must be `expected`, such as "a number", and what it is instead.
  void FailExpecting(absl::string_view expected) const;

 private:
  friend class Fields;

  Value(Reading& reading, const YamlNode* node, absl::string_view key, uint32_t line)
      : reading_(&reading), node_(node), key_(key), line_(line) {}

  bool IsText() const;
  uint64_t Whole(uint64_t least, uint64_t most) const;
  void FailWith(absl::string_view message) const;
  void FailChoice(const std::vector<absl::string_view>& words) const;

  Reading* reading_;
  const YamlNode* node_;
  absl::string_view key_;  // the nearest key above it, for messages
  uint32_t line_;
};

// The values of a map whose keys have been checked.
class Fields {
 public:
  Value operator[](absl::string_view key) const;
  Value Required(absl::string_view key) const;
  // Which one of `keys` the map has. Having none or several is a mistake, and gives "".
  absl::string_view OneOf(std::initializer_list<absl::string_view> keys) const;

 private:
  friend class Value;

  Fields(const Value& map, absl::string_view noun) : map_(map), noun_(noun) {}
  void Add(const Value& map, std::initializer_list<absl::string_view> keys, bool merged);

  Value map_;
  absl::string_view noun_;
  std::vector<Value> values_;
};

// "`a`, `b` or `c`".
std::string Alternatives(const std::vector<absl::string_view>& words);

}  // namespace gpugraph::graph_file
