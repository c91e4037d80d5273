#include "client/cli/report/output.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

enum ExitStatus : uint8_t { kFine = 0, kBadNews = 1, kBadInput = 2, kUnreachable = 3 };

ExitStatus ExitStatusOf(const absl::Status& failure) {
  if (IsUnreachable(failure)) return kUnreachable;
  const bool bad_input = absl::IsInvalidArgument(failure) || absl::IsNotFound(failure) ||
                         absl::IsOutOfRange(failure) || absl::IsAlreadyExists(failure) ||
                         absl::IsUnauthenticated(failure) || absl::IsPermissionDenied(failure);
  return bad_input ? kBadInput : kBadNews;
}

Json ErrorJson(const absl::Status& failure) {
  JsonObject error;
  error.Set("code", absl::StatusCodeToString(failure.code())).Set("message", failure.message());
  for (const Detail detail :
       {Detail::kReason, Detail::kField, Detail::kNode, Detail::kCudaError, Detail::kDriverLog}) {
    const std::string value = DetailOf(failure, detail);
    if (!value.empty()) error.Set(DetailKey(detail), value);
  }
  return error;
}

std::string ErrorText(const absl::Status& failure) {
  std::string text = absl::StrCat("gpugraph: ", absl::StripAsciiWhitespace(failure.message()));
  const std::string log = DetailOf(failure, Detail::kDriverLog);
  if (!absl::StrContains(text, log)) absl::StrAppend(&text, "\nThe driver says: ", log);
  return text;
}

}  // namespace

void Output::Print(absl::string_view text) {
  if (!as_json_) Write(text);
}

void Output::Write(absl::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    write_error_ = errno;
  }
}

void Output::Remark(absl::string_view line) const {
  std::fprintf(stderr, "%s\n", PrintableLines(absl::StripTrailingAsciiWhitespace(line)).c_str());
}

void Output::NextObject() {
  // One write, so that Ctrl-C's own object cannot land inside the line.
  if (as_json_) Write(Json(std::exchange(json_, {})).text() + "\n");
}

int Output::Finish(const absl::Status& status) {
  if (as_json_) {
    if (!status.ok()) json_.Set("error", ErrorJson(status));
    NextObject();
  } else if (!status.ok()) {
    Remark(ErrorText(status));
  }
  if (!status.ok()) return ExitStatusOf(status);
  // A reader that has seen enough, as `head` has, is no failure. A full disk is.
  if (write_error_ != 0 && write_error_ != EPIPE) {
    Remark(absl::StrCat("gpugraph: Cannot write the output: ", std::strerror(write_error_), "."));
    return kBadInput;
  }
  return bad_news_ ? kBadNews : kFine;
}

bool IsUnreachable(const absl::Status& status) {
  // The daemon gives each of its own failures a reason.
  return (absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status)) &&
         DetailOf(status, Detail::kReason).empty();
}

}  // namespace gpugraph::cli
