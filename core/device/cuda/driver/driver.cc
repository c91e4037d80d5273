#include "core/device/cuda/driver/driver.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"

namespace gpugraph::cuda {
namespace {

std::string TakeDriverLog() {
  static CUlogIterator unread = 0;
  if (Driver().cuLogsDumpToMemory == nullptr) return "";  // before CUDA 12.9
  std::string log(25600, '\0');                           // all that the driver keeps
  size_t size = log.size();
  if (Driver().cuLogsDumpToMemory(&unread, log.data(), &size, 0) != CUDA_SUCCESS) return "";
  log.resize(size);
  return log;
}

// The last line that gives a reason, without its "[time][thread][CUDA][E] " and its addresses.
std::string ReasonInLog(const std::string& log) {
  absl::string_view reason;
  for (absl::string_view line : absl::StrSplit(log, '\n', absl::SkipEmpty())) {
    while (absl::StartsWith(line, "[") && absl::StrContains(line, ']')) {
      line = absl::StripLeadingAsciiWhitespace(line.substr(line.find(']') + 1));
    }
    if (!absl::StartsWith(line, "Returning ")) reason = line;
  }
  std::vector<absl::string_view> words = absl::StrSplit(reason, ' ');
  for (absl::string_view& word : words) {
    constexpr int kAddressDigits = 9;
    if (absl::StrContains(word, "0x") ||
        std::ranges::count_if(word, absl::ascii_isdigit) >= kAddressDigits) {
      word = "(address)";
    }
  }
  return Printable(absl::StrJoin(words, " "));
}

absl::StatusCode CodeOf(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
      return absl::StatusCode::kResourceExhausted;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
      return absl::StatusCode::kInvalidArgument;
    default:
      return absl::StatusCode::kFailedPrecondition;
  }
}

}  // namespace

const DriverApi& Driver() {
  static const DriverApi api;
  return api;
}

int DriverVersion() {
  int version = 0;
  if (Driver().cuDriverGetVersion != nullptr) Driver().cuDriverGetVersion(&version);
  return version;
}

absl::Status Failure(CUresult result, const char* call) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  Driver().cuGetErrorName(result, &name);
  Driver().cuGetErrorString(result, &meaning);
  const std::string error = name == nullptr ? absl::StrCat("CUDA error ", result) : name;
  const std::string reason = ReasonInLog(TakeDriverLog());
  absl::Status status(
      CodeOf(result),
      absl::StrCat(call, " failed: ", meaning == nullptr ? "unknown" : meaning, " (", error, ").",
                   reason.empty() ? "" : " The driver says: ", reason));
  if (!reason.empty()) status = With(std::move(status), Detail::kDriverLog, reason);
  return With(std::move(status), Detail::kCudaError, error);
}

void ForgetDriverLog() { TakeDriverLog(); }

}  // namespace gpugraph::cuda
