#include "core/remote/unreachable.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/base/text.h"

namespace gpugraph::client {
namespace {

constexpr absl::string_view kHungUp =
    "it hung up. If it speaks TLS, give --tls or --tls-ca, and check any --tls-cert";
// What gRPC says when the two sides disagree about TLS, and what that means.
constexpr std::pair<absl::string_view, absl::string_view> kTlsMishaps[] = {
    {"certificate verify failed", "its certificate has expired, or needs another --tls-ca"},
    {"is not in peer certificate",
     "its certificate is for another name. Give that with --tls-server-name"},
    {"wrong version number", "it does not speak TLS"},
    {"socket closed", kHungUp},
    {"connection reset", kHungUp}};

std::string WhyUnreachable(const absl::Status& status, absl::Duration timeout) {
  if (absl::IsDeadlineExceeded(status)) return "no answer in " + absl::FormatDuration(timeout);
  if (absl::IsUnimplemented(status)) return "another kind of server answers there";
  const absl::string_view message = absl::StripSuffix(status.message(), ".");
  // BoringSSL spells OpenSSL's words as constants.
  const std::string words = absl::StrReplaceAll(absl::AsciiStrToLower(message), {{"_", " "}});
  for (const auto& [symptom, meaning] : kTlsMishaps) {
    if (absl::StrContains(words, symptom)) return std::string(meaning);
  }
  // gRPC puts the system's own words last, after its account of what it tried.
  const size_t colon = message.rfind(": ");
  const absl::string_view cause =
      colon == absl::string_view::npos ? message : message.substr(colon + 2);
  return cause.empty() ? "gRPC made no channel, as when --tls-key does not fit --tls-cert"
                       : Printable(cause);
}

}  // namespace

std::string CannotReach(absl::string_view address, const absl::Status& status,
                        absl::Duration timeout) {
  return absl::StrCat("Cannot reach gpugraphd at ", Printable(address), ": ",
                      WhyUnreachable(status, timeout), ".");
}

}  // namespace gpugraph::client
