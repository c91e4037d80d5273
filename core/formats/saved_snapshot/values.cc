// Protobuf's binary form carries any number in an enum or a time, so each is looked at.
#include <google/protobuf/util/time_util.h>

#include <vector>

#include "core/base/error.h"
#include "core/formats/saved_snapshot/invariants.h"

namespace gpugraph::invariants {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

absl::Status CheckTime(const google::protobuf::Timestamp& time) {
  using google::protobuf::util::TimeUtil;
  const bool valid = time.seconds() >= TimeUtil::kTimestampMinSeconds &&
                     time.seconds() <= TimeUtil::kTimestampMaxSeconds && time.nanos() >= 0 &&
                     time.nanos() < 1'000'000'000;
  return valid ? absl::OkStatus() : Invalid("The time is not within the years 1 to 9999.");
}

// `index` is -1 for a field that does not repeat.
absl::Status CheckItem(const Message& message, const FieldDescriptor* field, int index) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (field->message_type() != nullptr) {
    return CheckValues(index < 0 ? reflection.GetMessage(message, field)
                                 : reflection.GetRepeatedMessage(message, field, index));
  }
  const int value = index < 0 ? reflection.GetEnumValue(message, field)
                              : reflection.GetRepeatedEnumValue(message, field, index);
  if (field->enum_type()->FindValueByNumber(value) != nullptr) return absl::OkStatus();
  return Invalid(value, " is not a value of ", field->enum_type()->name(), ".");
}

}  // namespace

absl::Status CheckValues(const Message& message) {
  if (message.GetDescriptor() == google::protobuf::Timestamp::descriptor()) {
    return CheckTime(static_cast<const google::protobuf::Timestamp&>(message));
  }
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr && field->enum_type() == nullptr) continue;
    if (!field->is_repeated()) {
      GG_RETURN_IF_ERROR_IN(CheckItem(message, field, -1), field->name());
      continue;
    }
    const int count = message.GetReflection()->FieldSize(message, field);
    for (int i = 0; i < count; ++i) {
      GG_RETURN_IF_ERROR_IN(CheckItem(message, field, i), field->name(), i);
    }
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::invariants
