// Random changes to a message of any type.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <random>
#include <string>
#include <utility>
#include <vector>

namespace gpugraph::test {

class Mutator {
 public:
  using FieldDescriptor = google::protobuf::FieldDescriptor;
  using Message = google::protobuf::Message;

  explicit Mutator(std::mt19937_64& random) : random_(random) {}

  // Changes one field, set or not, of one message at any depth.
  void Mutate(Message& root) {
    std::vector<Message*> messages;
    Collect(root, messages);
    Message& message = *messages[Below(messages.size())];
    const auto& type = *message.GetDescriptor();
    if (type.field_count() == 0) return;
    const FieldDescriptor* field = type.field(Below(type.field_count()));
    if (Below(8) == 0) return message.GetReflection()->ClearField(&message, field);
    field->is_repeated() ? MutateList(message, field) : MutateValue(message, field);
  }

 private:
  int Below(size_t bound) { return random_() % bound; }

  uint64_t Number() { return Below(3) != 0 ? Below(12) : (uint64_t{2} << Below(64)) - Below(2); }

  static void Collect(Message& message, std::vector<Message*>& messages) {
    messages.push_back(&message);
    const auto& reflection = *message.GetReflection();
    std::vector<const FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated()) Collect(*reflection.MutableMessage(&message, field), messages);
      for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
        Collect(*reflection.MutableRepeatedMessage(&message, field, i), messages);
      }
    }
  }

  void MutateList(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    const int size = reflection.FieldSize(message, field);
    if (size > 0 && Below(2) == 0) {
      reflection.SwapElements(&message, field, Below(size), size - 1);
      if (Below(2) == 0) reflection.RemoveLast(&message, field);
    } else if (field->message_type() != nullptr) {
      Message& added = *reflection.AddMessage(&message, field);
      if (size > 0) added.CopyFrom(reflection.GetRepeatedMessage(message, field, Below(size)));
    } else if (size > 0 && field->cpp_type() == FieldDescriptor::CPPTYPE_UINT32) {
      reflection.SetRepeatedUInt32(&message, field, Below(size), Number());
    } else if (size > 0 && field->cpp_type() == FieldDescriptor::CPPTYPE_UINT64) {
      reflection.SetRepeatedUInt64(&message, field, Below(size), Number());
    }
  }

  void MutateValue(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_UINT32:
        return reflection.SetUInt32(&message, field, Number());
      case FieldDescriptor::CPPTYPE_UINT64:
        return reflection.SetUInt64(&message, field, Number());
      case FieldDescriptor::CPPTYPE_INT32:
        return reflection.SetInt32(&message, field, Number());
      case FieldDescriptor::CPPTYPE_INT64:
        return reflection.SetInt64(&message, field, Number());
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return reflection.SetDouble(&message, field, 1.0 / Below(3));
      case FieldDescriptor::CPPTYPE_BOOL:
        return reflection.SetBool(&message, field, !reflection.GetBool(message, field));
      case FieldDescriptor::CPPTYPE_ENUM:
        return reflection.SetEnumValue(&message, field,
                                       Below(field->enum_type()->value_count() + 1));
      case FieldDescriptor::CPPTYPE_STRING: {
        // Names move from field to field, so that they come to mean something else.
        std::string was = reflection.GetString(message, field);
        return reflection.SetString(&message, field, std::exchange(last_text_, std::move(was)));
      }
      default:
        reflection.MutableMessage(&message, field);
    }
  }

  std::mt19937_64& random_;
  std::string last_text_;
};

}  // namespace gpugraph::test
