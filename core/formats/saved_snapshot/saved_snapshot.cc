#include "core/formats/saved_snapshot/saved_snapshot.h"

#include <google/protobuf/util/json_util.h>

#include <charconv>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/formats/saved_snapshot/invariants.h"

namespace gpugraph {
namespace {

constexpr size_t kMaxParserMessageBytes = 300;

// The text after the version's key. Protobuf accepts either spelling.
std::optional<absl::string_view> AfterVersionKey(absl::string_view text) {
  for (const absl::string_view key :
       {R"("gpugraph_snapshot_version")", R"("gpugraphSnapshotVersion")"}) {
    const size_t at = text.find(key);
    if (at == absl::string_view::npos) continue;
    absl::string_view rest = absl::StripLeadingAsciiWhitespace(text.substr(at + key.size()));
    if (absl::ConsumePrefix(&rest, ":")) return absl::StripLeadingAsciiWhitespace(rest);
  }
  return std::nullopt;
}

absl::Status CheckSavedVersion(uint64_t version) {
  if (version == kSavedSnapshotVersion) return absl::OkStatus();
  constexpr char kField[] = "gpugraph_snapshot_version";
  if (version == 0) {
    return InvalidField(kField, "A saved snapshot needs a `", kField, "` of ",
                        kSavedSnapshotVersion, ".");
  }
  return InvalidField(kField, "A newer gpugraph saved this snapshot, in version ", version,
                      " of the format. This one reads version ", kSavedSnapshotVersion,
                      ". Upgrade it.");
}

absl::Status ParseSaved(absl::string_view text, v1::SavedSnapshot& saved) {
  if (text.size() > kMaxMessageBytes) {
    return Invalid("It is larger than the limit of ", ByteSize(kMaxMessageBytes), ".");
  }
  if (!IsUtf8(text)) return Invalid("It is not UTF-8 text.");
  // First, since a newer version may well have fields that do not parse.
  const absl::string_view digits = absl::StripPrefix(AfterVersionKey(text).value_or("0"), "\"");
  uint64_t version = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), version);
  GG_RETURN_IF_ERROR(CheckSavedVersion(version));
  const auto parsed =
      google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &saved);
  if (parsed.ok()) return CheckSavedSnapshot(saved);
  const std::string message(parsed.message());
  // Its later lines quote the text, cut at any byte.
  const absl::string_view line = absl::string_view(message).substr(0, message.find('\n'));
  return Invalid("It is not a whole saved snapshot: ",
                 Printable(Shorten(line, kMaxParserMessageBytes)));
}

}  // namespace

bool LooksLikeSavedSnapshot(absl::string_view text) {
  return absl::StartsWith(absl::StripLeadingAsciiWhitespace(StripByteOrderMark(text)), "{") &&
         AfterVersionKey(text).has_value();
}

absl::StatusOr<v1::SavedSnapshot> ReadSavedSnapshot(absl::string_view text,
                                                    absl::string_view file) {
  v1::SavedSnapshot saved;
  const absl::Status status = ParseSaved(StripByteOrderMark(text), saved);
  if (status.ok()) return saved;
  const std::string field = DetailOf(status, Detail::kField);
  return WithMessage(status, absl::StrCat(Printable(file), ": ", field, field.empty() ? "" : ": ",
                                          status.message()));
}

std::string SavedSnapshotText(const v1::SavedSnapshot& saved) {
  if (saved.gpugraph_snapshot_version() == 0) {
    v1::SavedSnapshot versioned = saved;
    versioned.set_gpugraph_snapshot_version(kSavedSnapshotVersion);
    return SavedSnapshotText(versioned);
  }
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.preserve_proto_field_names = true;
  std::string text;
  // It fails only on a time out of range, which no snapshot that was made or checked here has.
  if (!google::protobuf::util::MessageToJsonString(saved, &text, options).ok()) text.clear();
  return text;
}

absl::Status CheckSavedSnapshot(const v1::SavedSnapshot& saved) {
  GG_RETURN_IF_ERROR(CheckSavedVersion(saved.gpugraph_snapshot_version()));
  if (!saved.has_snapshot()) return InvalidField("snapshot", "The snapshot is missing.");
  GG_RETURN_IF_ERROR_IN(invariants::CheckValues(saved.snapshot()), "snapshot");
  GG_RETURN_IF_ERROR_IN(invariants::CheckShape(saved.snapshot()), "snapshot");
  GG_RETURN_IF_ERROR_IN(invariants::CheckAccesses(saved.snapshot()), "snapshot");
  return InField("timeline", invariants::CheckTimeline(saved.snapshot(), saved.timeline()));
}

void ClearAddresses(v1::Snapshot& snapshot) {
  for (v1::SnapshotNode& node : *snapshot.mutable_nodes()) {
    if (node.memcpy().source().has_address()) {
      node.mutable_memcpy()->mutable_source()->clear_address();
    }
    if (node.memcpy().destination().has_address()) {
      node.mutable_memcpy()->mutable_destination()->clear_address();
    }
  }
}

}  // namespace gpugraph
