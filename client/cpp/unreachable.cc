#include "client/cpp/unreachable.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/text.h"

namespace gpugraph::client {
namespace {

std::string WhyUnreachable(const absl::Status& status, absl::Duration timeout) {
  if (absl::IsDeadlineExceeded(status)) return "no answer in " + absl::FormatDuration(timeout);
  if (absl::IsUnimplemented(status)) return "another kind of server answers there";
  // gRPC puts the system's own words last, after its account of what it tried.
  const absl::string_view message = absl::StripSuffix(status.message(), ".");
  const size_t colon = message.rfind(": ");
  return Printable(colon == absl::string_view::npos ? message : message.substr(colon + 2));
}

}  // namespace

std::string CannotReach(absl::string_view address, const absl::Status& status,
                        absl::Duration timeout) {
  return absl::StrCat("Cannot reach gpugraphd at ", Printable(address), ": ",
                      WhyUnreachable(status, timeout), ".");
}

}  // namespace gpugraph::client
