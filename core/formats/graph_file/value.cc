#include "core/formats/graph_file/value.h"

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/graph_file/number.h"

namespace gpugraph::graph_file {

bool Value::IsText() const {
  return node_ != nullptr && node_->kind != YamlNode::kNull && !IsList() && !IsMap();
}

bool Value::Is(absl::string_view keyword) const {
  return IsText() && absl::EqualsIgnoreCase(node_->text, keyword);
}

const std::string& Value::Text() const {
  static const std::string kNoText;
  if (!*this) return kNoText;
  if (!IsText()) FailExpecting("text");
  return node_->text;
}

bool Value::Bool() const {
  if (Is("true") || Is("yes") || Is("on")) return true;
  if (*this && !Is("false") && !Is("no") && !Is("off")) FailExpecting("`true` or `false`");
  return false;
}

v1::Scalar Value::Number() const {
  if (!*this) return {};
  std::optional<v1::Scalar> number = ParseNumber(node_->text);
  if (!number) FailExpecting("a number");
  return std::move(number).value_or(v1::Scalar());
}

v1::Scalar Value::Number(v1::DataType type) const {
  if (!*this) return {};
  absl::StatusOr<v1::Scalar> typed = ConvertScalar(Number(), type);
  if (!typed.ok()) Fail(typed.status().message());
  return std::move(typed).value_or(v1::Scalar());
}

v1::DataType Value::Type() const {
  if (!*this) return v1::DATA_TYPE_UNSPECIFIED;
  const absl::StatusOr<v1::DataType> type = ParseType(Text());
  if (!type.ok()) Fail(type.status().message());
  return type.value_or(v1::DATA_TYPE_UNSPECIFIED);
}

uint64_t Value::Whole(uint64_t least, uint64_t most) const {
  if (!*this) return 0;
  const absl::StatusOr<v1::Scalar> whole =
      ConvertScalar(ParseNumber(node_->text).value_or(v1::Scalar()), v1::DATA_TYPE_U64);
  if (!whole.ok() || whole->unsigned_integer() < least || Is("true") || Is("false")) {
    FailExpecting(absl::StrCat("a whole number, ", least, " or more"));
    return 0;
  }
  if (whole->unsigned_integer() > most) FailExpecting(absl::StrCat("at most ", Grouped(most)));
  return whole->unsigned_integer();
}

std::vector<Value> Value::Items() const {
  if (!*this || node_->kind == YamlNode::kNull) return {};
  if (!IsList()) return {*this};
  std::vector<Value> items;
  items.reserve(node_->children.size());
  for (const YamlNode* item : node_->children) items.push_back({*reading_, item, key_, item->line});
  return items;
}

std::vector<Value> Value::Dimensions() const {
  std::vector<Value> items = Items();
  if (*this && (items.empty() || items.size() > 3)) {
    Fail(Quote(key_), " takes one to three numbers, not ", items.size(), ".");
  }
  items.resize(3, {*reading_, nullptr, key_, line_});
  return items;
}

std::vector<std::pair<Value, Value>> Value::Entries() const {
  std::vector<std::pair<Value, Value>> entries;
  if (!*this || node_->kind == YamlNode::kNull) return entries;
  if (!IsMap()) FailExpecting("a map of keys and values");
  for (size_t i = 0; IsMap() && i < node_->children.size(); i += 2) {
    const YamlNode* key = node_->children[i];
    entries.push_back({{*reading_, key, "", key->line},
                       {*reading_, node_->children[i + 1], key->text, key->line}});
  }
  return entries;
}

Fields Value::Map(absl::string_view noun, std::initializer_list<absl::string_view> keys) const {
  Fields fields(*this, noun);
  if (*this && !IsMap() && node_->kind != YamlNode::kNull) {
    const std::string example = keys.size() == 0 ? "" : absl::StrCat(*keys.begin(), ": ...");
    FailExpecting(absl::StrCat(noun, ", as in {", example, "}"));
  }
  fields.Add(*this, keys, /*merged=*/false);
  return fields;
}

const Value& Value::Mark(absl::string_view field) const {
  As(field, [] {});
  return *this;
}

void Value::As(absl::string_view field, absl::FunctionRef<void()> read) const {
  if (!*this || failed()) return;
  const size_t outer_size = reading_->field.size();
  absl::StrAppend(&reading_->field, outer_size == 0 || field.front() == '[' ? "" : ".", field);
  const uint32_t outer_line = std::exchange(reading_->field_line, line_);
  if (line_ != outer_line) reading_->file.field_lines.emplace(reading_->field, line_);
  read();
  reading_->field_line = outer_line;
  reading_->field.resize(outer_size);
}

void Value::Each(absl::string_view field, Visitor read) const {
  As(field, [&] {
    size_t index = 0;
    for (const Value& item : Items()) item.As(absl::StrCat("[", index++, "]"), [&] { read(item); });
  });
}

v1::SourceLocation Value::Location() const {
  v1::SourceLocation location;
  location.set_file(reading_->file.path);
  location.set_line(line_);
  return location;
}

v1::SourceLocation Value::TextLocation() const {
  v1::SourceLocation location = Location();
  if (*this) location.set_line(node_->line + (node_->kind == YamlNode::kBlock ? 1 : 0));
  return location;
}

void Value::FailWith(absl::string_view message) const {
  reading_->first_error = Invalid(AtLine(reading_->file.path, line_, message));
}

void Value::FailExpecting(absl::string_view expected) const {
  std::string found = IsList() ? "a list" : IsMap() ? "a map" : "nothing";
  if (IsText()) found = Quote(node_->text);
  const std::string subject = key_.empty() ? "Expected" : absl::StrCat(Quote(key_), " takes");
  Fail(subject, " ", expected, ", not ", found, ".");
}

void Value::FailChoice(const std::vector<absl::string_view>& words) const {
  if (!IsText()) return FailExpecting(Alternatives(words));
  Fail(Quote(key_), " takes ", Alternatives(words), ", not ", Quote(Text()), ".",
       DidYouMean(Text(), words));
}

void Fields::Add(const Value& map, std::initializer_list<absl::string_view> keys, bool merged) {
  std::vector<Value> bases;
  for (auto [key, value] : map.Entries()) {
    if (map.failed()) return;
    const auto* known =
        std::find_if(keys.begin(), keys.end(), [&name = key](auto word) { return name.Is(word); });
    if (key.Is("<<")) {
      for (const Value& base : value.Items()) bases.push_back(base);
    } else if (known == keys.end()) {
      std::string advice = DidYouMean(key.Text(), keys);
      if (advice.empty() && keys.size() > 0) advice = " Use " + Alternatives(keys) + ".";
      key.Fail(Quote(key.Text()), " is not a key of ", noun_, ".", advice);
    } else if (const Value earlier = (*this)[*known]; !earlier) {
      value.key_ = *known;
      values_.push_back(value);
    } else if (!merged) {
      key.Fail(Quote(*known), " is given twice. The first is on line ", earlier.line_, ".");
    }
  }
  // YAML's merge key: a map's own keys win over those that it takes from others.
  for (const Value& base : bases) Add(base, keys, /*merged=*/true);
}

Value Fields::operator[](absl::string_view key) const {
  for (const Value& value : values_) {
    if (value.key_ == key) return value;
  }
  return {*map_.reading_, nullptr, key, map_.line_};
}

Value Fields::Required(absl::string_view key) const {
  const Value value = (*this)[key];
  if (!value) map_.Fail(Quote(key), " is missing, and ", noun_, " needs it.");
  return value;
}

absl::string_view Fields::OneOf(std::initializer_list<absl::string_view> keys) const {
  absl::string_view chosen;
  for (const Value& value : values_) {
    if (std::find(keys.begin(), keys.end(), value.key_) == keys.end()) continue;
    if (!chosen.empty()) {
      value.Fail("This has both ", Quote(chosen), " and ", Quote(value.key_), ", but ", noun_,
                 " takes only one of them.");
      return "";
    }
    chosen = value.key_;
  }
  if (chosen.empty()) map_.Fail("Expected ", Alternatives(keys), ": ", noun_, " needs one.");
  return chosen;
}

std::string Alternatives(const std::vector<absl::string_view>& words) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    absl::StrAppend(&text, i == 0 ? "" : i + 1 == words.size() ? " or " : ", ", Quote(words[i]));
  }
  return text;
}

}  // namespace gpugraph::graph_file
