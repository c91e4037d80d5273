#include "core/formats/saved_snapshot/proto_json.h"

#include <google/protobuf/util/json_util.h>

#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

constexpr size_t kMaxParserMessageBytes = 300;

std::string CamelCase(absl::string_view key) {
  std::string camel;
  for (size_t i = 0; i < key.size(); ++i) {
    camel += key[i] == '_' ? absl::ascii_toupper(key[++i]) : key[i];
  }
  return camel;
}

}  // namespace

std::optional<uint64_t> VersionInJson(absl::string_view text, absl::string_view key) {
  // Protobuf accepts either spelling.
  for (const std::string& spelling : {std::string(key), CamelCase(key)}) {
    const std::string quoted = absl::StrCat("\"", spelling, "\"");
    const size_t at = text.find(quoted);
    if (at == absl::string_view::npos) continue;
    absl::string_view rest = absl::StripLeadingAsciiWhitespace(text.substr(at + quoted.size()));
    if (!absl::ConsumePrefix(&rest, ":")) continue;
    rest = absl::StripPrefix(absl::StripLeadingAsciiWhitespace(rest), "\"");
    uint64_t version = 0;
    std::from_chars(rest.data(), rest.data() + rest.size(), version);
    return version;
  }
  return std::nullopt;
}

absl::Status ParseJson(absl::string_view text, absl::string_view what,
                       google::protobuf::Message& message) {
  if (text.size() > kMaxMessageBytes) {
    return Invalid("It is larger than the limit of ", ByteSize(kMaxMessageBytes), ".");
  }
  if (!IsUtf8(text)) return Invalid("It is not UTF-8 text.");
  google::protobuf::util::JsonParseOptions options;
  // A later release may add fields without a new version of the format.
  options.ignore_unknown_fields = true;
  const auto parsed =
      google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &message, options);
  if (parsed.ok()) return absl::OkStatus();
  const std::string reason(parsed.message());
  // Its later lines quote the text, cut at any byte.
  const absl::string_view line = absl::string_view(reason).substr(0, reason.find('\n'));
  return Invalid("It is not a whole ", what, ": ",
                 Printable(Shorten(line, kMaxParserMessageBytes)));
}

std::string JsonText(const google::protobuf::Message& message, bool indented) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = indented;
  options.preserve_proto_field_names = true;
  std::string text;
  // It fails only on a time out of range, which no snapshot that was made or checked here has.
  if (!google::protobuf::util::MessageToJsonString(message, &text, options).ok()) text.clear();
  return text;
}

}  // namespace gpugraph
