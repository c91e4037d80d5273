#include "client/cli/report/json.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "core/base/data_type.h"
#include "core/base/duration.h"

namespace gpugraph::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// One item of a list, or with an `index` of -1 a single field.
Json ItemJson(const Message& message, const FieldDescriptor* field, int index) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
#define GG_ITEM(Type)                               \
  (index < 0 ? reflection.Get##Type(message, field) \
             : reflection.GetRepeated##Type(message, field, index))
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return GG_ITEM(Int32);
    case FieldDescriptor::CPPTYPE_INT64:
      return GG_ITEM(Int64);
    case FieldDescriptor::CPPTYPE_UINT32:
      return GG_ITEM(UInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return GG_ITEM(UInt64);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return GG_ITEM(Double);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return GG_ITEM(Float);
    case FieldDescriptor::CPPTYPE_BOOL:
      return GG_ITEM(Bool);
    case FieldDescriptor::CPPTYPE_ENUM:
      return GG_ITEM(Enum)->name();
    case FieldDescriptor::CPPTYPE_STRING:
      return field->type() == FieldDescriptor::TYPE_BYTES ? absl::Base64Escape(GG_ITEM(String))
                                                          : GG_ITEM(String);
    default:
      return GG_ITEM(Message);
  }
#undef GG_ITEM
}

Json MapJson(const Message& message, const FieldDescriptor* field) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::map<std::string, Json> sorted;
  for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
    const Message& entry = reflection.GetRepeatedMessage(message, field, i);
    sorted.emplace(entry.GetReflection()->GetString(entry, field->message_type()->map_key()),
                   ItemJson(entry, field->message_type()->map_value(), -1));
  }
  JsonObject object;
  for (auto& [key, value] : sorted) object.Set(key, std::move(value));
  return object;
}

Json FieldJson(const Message& message, const FieldDescriptor* field) {
  if (field->is_map()) return MapJson(message, field);
  if (!field->is_repeated()) return ItemJson(message, field, -1);
  Json array = Json::Array();
  for (int i = 0; i < message.GetReflection()->FieldSize(message, field); ++i) {
    array.Append(ItemJson(message, field, i));
  }
  return array;
}

Json MessageJson(const Message& message) {
  if (const auto* duration = dynamic_cast<const google::protobuf::Duration*>(&message)) {
    return absl::ToDoubleSeconds(FromProto(*duration));
  }
  if (const auto* time = dynamic_cast<const google::protobuf::Timestamp*>(&message)) {
    return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", FromProto(*time), absl::UTCTimeZone());
  }
  return JsonObject().SetFields(message);
}

}  // namespace

Json::Json(absl::string_view text)
    : text_(nlohmann::json(std::string(text))
                .dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace)) {}

Json::Json(double value) {
  v1::Scalar number;
  number.set_real(value);
  *this = Number(number);
}

Json::Json(const Message& message) : Json(MessageJson(message)) {}

Json Json::Number(const v1::Scalar& number) {
  if (std::isnan(number.real())) return "NaN";
  if (std::isinf(number.real())) return number.real() > 0 ? "Infinity" : "-Infinity";
  return {Raw(), ScalarText(number)};
}

void Json::Append(const Json& item) {
  text_.pop_back();
  absl::StrAppend(&text_, text_.size() > 1 ? ", " : "", item.text_, "]");
}

JsonObject& JsonObject::Set(absl::string_view key, Json value) {
  const auto old =
      std::ranges::find_if(members_, [&](const auto& member) { return member.first == key; });
  if (old == members_.end()) {
    members_.emplace_back(key, std::move(value));
  } else {
    old->second = std::move(value);
  }
  return *this;
}

JsonObject& JsonObject::SetFields(const Message& message) {
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->has_presence() && !message.GetReflection()->HasField(message, field)) continue;
    const bool duration = field->message_type() == google::protobuf::Duration::descriptor();
    Set(absl::StrCat(field->name(), duration ? "_seconds" : ""), FieldJson(message, field));
  }
  return *this;
}

JsonObject::operator Json() const {
  std::string text = "{";
  for (const auto& [key, value] : members_) {
    absl::StrAppend(&text, text.size() > 1 ? ", " : "", Json(key).text(), ": ", value.text());
  }
  text += '}';
  return {Json::Raw(), std::move(text)};
}

}  // namespace gpugraph::cli
