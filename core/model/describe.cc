#include "core/model/describe.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/data_type.h"
#include "core/base/text.h"
#include "core/model/footprint.h"

namespace gpugraph {

std::vector<absl::string_view> ConditionsOf(const v1::KernelParameters& kernel) {
  std::vector<absl::string_view> names;
  for (const v1::ArgumentValue& argument : kernel.args()) {
    if (argument.has_condition()) names.push_back(argument.condition());
    for (const v1::FieldValue& field : argument.structure().fields()) {
      if (field.value().has_condition()) names.push_back(field.value().condition());
    }
  }
  return names;
}

std::string KindName(v1::NodeKind kind) {
  if (kind == v1::NODE_KIND_UNSPECIFIED || !v1::NodeKind_IsValid(kind)) return "unknown";
  return absl::AsciiStrToLower(absl::StripPrefix(v1::NodeKind_Name(kind), "NODE_KIND_"));
}

std::string KindName(const v1::SnapshotNode& node) {
  switch (node.conditional().type()) {
    case v1::CONDITIONAL_TYPE_IF:
      return "if";
    case v1::CONDITIONAL_TYPE_WHILE:
      return "while";
    case v1::CONDITIONAL_TYPE_SWITCH:
      return "switch";
    default:
      return KindName(node.kind());
  }
}

std::string LocationText(const v1::SourceLocation& location) {
  absl::string_view file = location.file();
  for (const absl::string_view packages : {"/site-packages/", "/dist-packages/"}) {
    const size_t at = file.rfind(packages);
    if (at != absl::string_view::npos) file.remove_prefix(at + packages.size());
  }
  if (location.line() != 0) return absl::StrCat(file, ":", location.line());
  if (location.function().empty()) return std::string(file);
  return absl::StrCat(location.function(), " (", file, ")");
}

std::string DimText(const v1::Dim3& size) {
  if (size.z() > 1) return absl::StrCat(size.x(), "x", size.y(), "x", size.z());
  if (size.y() > 1) return absl::StrCat(size.x(), "x", size.y());
  return absl::StrCat(size.x());
}

std::string AccessText(const v1::Access& access, const v1::SnapshotBuffer* buffer) {
  if (access.resource() == v1::RESOURCE_CONDITION) return "condition " + Quote(access.name());
  if (access.resource() == v1::RESOURCE_EVENT) return "event " + Quote(access.name());
  const Footprint bytes(access);
  const std::string name = Printable(access.name());
  const uint32_t element = buffer == nullptr ? 0 : SizeOf(buffer->type());
  const bool aligned = element != 0 && bytes.begin() % element == 0 && bytes.end() % element == 0;
  std::string hull =
      aligned ? absl::StrCat(name, "[", bytes.begin() / element, ":", bytes.end() / element, "]")
              : absl::StrCat("bytes ", bytes.begin(), " to ", bytes.end() - 1, " of ", name);
  if (bytes.dense()) return hull;
  return absl::StrCat(Count(bytes.size_bytes() / access.width_bytes(), "row"), " of ",
                      Count(access.width_bytes(), "byte"), " within ", hull);
}

std::string RawText(const v1::ArgumentValue& argument, const v1::ArgumentValue* partner) {
  std::string text = absl::BytesToHexString(argument.raw());
  for (const v1::ArgumentValue* one : {&argument, partner == nullptr ? &argument : partner}) {
    for (const v1::WithheldBytes& bytes : one->withheld()) {
      const size_t begin = std::min(size_t{2} * bytes.byte_offset(), text.size());
      std::fill_n(text.begin() + begin,
                  std::min(size_t{2} * bytes.size_bytes(), text.size() - begin), '.');
    }
  }
  return text;
}

}  // namespace gpugraph
