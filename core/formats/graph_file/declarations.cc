#include "core/formats/graph_file/declarations.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/data_type.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace gpugraph::graph_file {
namespace {

void AppendData(const Value& data, v1::DataType type, std::string& bytes) {
  for (const Value& item : data.Items()) {
    if (item.failed()) return;
    if (item.IsList()) {
      AppendData(item, type, bytes);
      continue;
    }
    const uint64_t bits = ScalarBits(item.Number(type));
    bytes.append(reinterpret_cast<const char*>(&bits), SizeOf(type));
  }
}

// Sets the count too. Only an array keeps its shape.
void ReadShape(const Value& shape, v1::BufferSpec& buffer) {
  uint64_t count = 1;
  for (const Value& dimension : shape.Dimensions()) {
    if (!dimension) continue;
    const auto size = dimension.Positive<uint64_t>();
    if (__builtin_mul_overflow(count, size, &count)) shape.Fail("This shape is too large.");
    if (buffer.memory() == v1::MEMORY_KIND_ARRAY) buffer.add_shape(size);
  }
  if (buffer.count() != 0 && buffer.count() != count) {
    shape.Fail("This shape has ", Count(count, "element"), ", but `count` is ", buffer.count(),
               ". Leave `count` out.");
  }
  buffer.set_count(count);
}

enum class Code : uint8_t { kSource, kPtx, kCubin, kUnknown };

Code CodeInFile(const std::filesystem::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  if (extension == ".cu" || extension == ".cuh") return Code::kSource;
  if (extension == ".ptx") return Code::kPtx;
  return extension == ".cubin" || extension == ".fatbin" ? Code::kCubin : Code::kUnknown;
}

void ReadModuleFile(const Value& name, Code code, const std::filesystem::path& folder,
                    v1::ModuleSpec& module) {
  if (code == Code::kUnknown) {
    return name.Fail("A module's file ends in .cu, .cuh, .ptx, .cubin or .fatbin, unlike ",
                     Quote(name.Text()), ".");
  }
  const std::filesystem::path path = folder / name.Text();
  absl::StatusOr<std::string> contents = ReadFile(path, kMaxModuleBytes);
  if (!contents.ok()) return name.Fail(contents.status().message());
  if (code == Code::kCubin) return module.set_cubin(*std::move(contents));

  if (!IsUtf8(*contents)) return name.Fail(Quote(name.Text()), " is not UTF-8. Save it as UTF-8.");
  *(code == Code::kSource ? module.mutable_source() : module.mutable_ptx()) =
      std::string(StripByteOrderMark(*contents));
  module.mutable_location()->set_file(path.string());
  module.mutable_location()->set_line(1);
}

void ReadModuleText(const Value& text, Code code, v1::ModuleSpec& module) {
  if (!absl::StrContains(text.Text(), '\n') && CodeInFile(text.Text()) != Code::kUnknown) {
    text.Fail("This key takes the code itself. To read a file, write ",
              Quote("file: " + text.Text()), ".");
  }
  *(code == Code::kSource ? module.mutable_source() : module.mutable_ptx()) = text.Text();
  *module.mutable_location() = text.TextLocation();
}

}  // namespace

v1::BufferSpec Buffer(const Value& value) {
  const Fields fields = value.Map("a buffer", {"name", "type", "count", "memory", "shape", "data"});
  v1::BufferSpec buffer;
  buffer.set_name(fields.Required("name").Mark("name").Text());
  buffer.set_type(fields.Required("type").Mark("type").Type());
  buffer.set_count(fields["count"].Mark("count").Positive<uint64_t>());
  buffer.set_memory(
      fields["memory"].Mark("memory").Keyword<v1::MemoryKind>({{"device", v1::MEMORY_KIND_DEVICE},
                                                               {"host", v1::MEMORY_KIND_HOST},
                                                               {"array", v1::MEMORY_KIND_ARRAY},
                                                               {"graph", v1::MEMORY_KIND_GRAPH}}));
  if (fields["shape"]) ReadShape(fields["shape"].Mark("shape"), buffer);
  AppendData(fields["data"].Mark("data"), buffer.type(), *buffer.mutable_data());
  if (value.failed()) return buffer;

  const uint64_t given = buffer.data().size() / SizeOf(buffer.type());
  if (buffer.count() == 0) buffer.set_count(given);
  if (buffer.count() == 0) value.Fail(Quote(buffer.name()), " needs a `count`.");
  if (given > buffer.count()) {
    fields["data"].Fail("`data` has ", Count(given, "value"), ", but ", Quote(buffer.name()),
                        " has room for ", Grouped(buffer.count()), ".");
  }
  return buffer;
}

v1::Variable Variable(const Value& value) {
  const Fields fields = value.Map("a variable", {"name", "value", "type"});
  const Value number = fields.Required("value").Mark("value");
  v1::Variable variable;
  variable.set_name(fields.Required("name").Mark("name").Text());
  *variable.mutable_value() =
      fields["type"] ? number.Number(fields["type"].Type()) : number.Number();
  return variable;
}

v1::Condition Condition(const Value& value) {
  const Fields fields = value.Map("a condition", {"name", "default"});
  v1::Condition condition;
  condition.set_name(fields.Required("name").Mark("name").Text());
  if (const Value initial = fields["default"].Mark("default_value")) {
    condition.set_default_value(initial.Signed(v1::DATA_TYPE_U32));
  }
  return condition;
}

v1::ModuleSpec Module(const Value& value, const std::filesystem::path& folder) {
  const Fields fields =
      value.Map("a module", {"name", "source", "ptx", "cubin", "file", "options", "templates"});
  v1::ModuleSpec module;
  module.set_name(fields.Required("name").Mark("name").Text());
  *module.mutable_location() = value.Location();
  const absl::string_view key = fields.OneOf({"source", "ptx", "cubin", "file"});
  const Value code = fields[key];
  if (key == "source") ReadModuleText(code.Mark(key), Code::kSource, module);
  if (key == "ptx") ReadModuleText(code.Mark(key), Code::kPtx, module);
  if (key == "cubin") ReadModuleFile(code.Mark(key), Code::kCubin, folder, module);
  if (key == "file") ReadModuleFile(code, CodeInFile(code.Text()), folder, module);
  fields["options"].Each("options", [&](const Value& item) { module.add_options(item.Text()); });
  fields["templates"].Each("templates",
                           [&](const Value& item) { module.add_templates(item.Text()); });
  return module;
}

}  // namespace gpugraph::graph_file
