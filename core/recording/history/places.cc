#include "core/recording/history/places.h"

#include <filesystem>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/model/describe.h"

namespace gpugraph::recorder {

std::string AsUtf8(absl::string_view text) {
  return IsUtf8(text) ? std::string(text) : absl::CHexEscape(text);
}

v1::SourceLocation Places::Of(SiteId id) {
  const auto found = sites_.find(id);
  if (found == sites_.end() || found->second.seen.frames.empty()) return {};
  auto& [seen, location] = found->second;
  if (location) return *location;
  if (seen.python) {
    location.emplace().set_file(AsUtf8(seen.frames[0].file));
    location->set_line(seen.frames[0].position);
    location->set_function(AsUtf8(seen.frames[0].function));
  } else {
    location = resolve_(seen.frames);
  }
  location->set_function(Shorten(location->function(), kMaxNameBytes));
  return *location;
}

std::string Places::At(SiteId id) {
  v1::SourceLocation location = Of(id);
  if (location.file().empty()) return "";
  // A finding's heading has the whole path, and a sentence reads better without.
  location.set_file(std::filesystem::path(location.file()).filename());
  return absl::StrCat(location.line() != 0 ? " at " : " in ", LocationText(location));
}

}  // namespace gpugraph::recorder
