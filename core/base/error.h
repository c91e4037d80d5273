// Statuses that say which field, node or CUDA call is at fault, and macros that pass them up.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace gpugraph {

// The facts that a status can carry beside its message. They reach clients as ErrorInfo.
enum class Detail : uint8_t {
  kReason,     // an UPPER_SNAKE word for programs, such as KERNEL_FAULT
  kField,      // a path into the request, such as graph.nodes[2].kernel.args[1]
  kNode,       // the name of the node at fault
  kCudaError,  // such as CUDA_ERROR_ILLEGAL_ADDRESS
  kDriverLog,  // the driver's own words
  kRetry,      // present if the same call may succeed later
  kOutput,     // the start and the end of what kernels printed in a launch that failed
  kPasses,     // those of the loop that a timeout stopped. With this, the context lives on
};

// The values of Detail::kReason that callers act on.
inline constexpr absl::string_view kKernelFault = "KERNEL_FAULT";
inline constexpr absl::string_view kLaunchTimeout = "LAUNCH_TIMEOUT";
inline constexpr absl::string_view kContextEnded = "CONTEXT_ENDED";
inline constexpr absl::string_view kCompileFailed = "COMPILE_FAILED";
inline constexpr absl::string_view kLimitReached = "LIMIT_REACHED";
inline constexpr absl::string_view kRevisionMismatch = "REVISION_MISMATCH";
inline constexpr absl::string_view kAddressesTaken = "ADDRESSES_TAKEN";
// Each client words the cure for these in its own terms.
inline constexpr absl::string_view kUntypedNumber = "UNTYPED_NUMBER";
inline constexpr absl::string_view kPackedStruct = "PACKED_STRUCT";

absl::string_view DetailKey(Detail detail);
absl::Status With(absl::Status status, Detail detail, absl::string_view value);
// Empty if the status does not carry it.
std::string DetailOf(const absl::Status& status, Detail detail);

// The same code and details under another message.
absl::Status WithMessage(const absl::Status& status, absl::string_view message);

// Puts `parent` in front of the field that a failure blames, so that each layer names only its own.
absl::Status InField(absl::string_view parent, absl::Status status);
absl::Status InField(absl::string_view list, int index, absl::Status status);
// As InField, but a failure that blames no field, such as a fault, stays as it is.
absl::Status InBlamedField(absl::string_view parent, absl::Status status);

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  std::string message;
  (absl::StrAppend(&message, parts), ...);
  return absl::InvalidArgumentError(message);
}

template <typename... Parts>
absl::Status InvalidField(absl::string_view field, const Parts&... parts) {
  return With(Invalid(parts...), Detail::kField, field);
}

}  // namespace gpugraph

#define GG_CONCAT_INNER(a, b) a##b
#define GG_CONCAT(a, b) GG_CONCAT_INNER(a, b)

#define GG_RETURN_IF_ERROR(expression) \
  if (absl::Status gg_status = (expression); !gg_status.ok()) return gg_status

// As GG_RETURN_IF_ERROR, with InField(..., status) applied to a failure.
#define GG_RETURN_IF_ERROR_IN(expression, ...)                \
  if (absl::Status gg_status = (expression); !gg_status.ok()) \
  return ::gpugraph::InField(__VA_ARGS__, std::move(gg_status))

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define GG_ASSIGN_OR_RETURN(target, expression)                                               \
  auto GG_CONCAT(gg_result_, __LINE__) = (expression);                                        \
  if (!GG_CONCAT(gg_result_, __LINE__).ok()) return GG_CONCAT(gg_result_, __LINE__).status(); \
  target = *std::move(GG_CONCAT(gg_result_, __LINE__))

#define GG_ASSIGN_OR_RETURN_IN(target, expression, ...)                                \
  auto GG_CONCAT(gg_result_, __LINE__) = (expression);                                 \
  if (!GG_CONCAT(gg_result_, __LINE__).ok())                                           \
    return ::gpugraph::InField(__VA_ARGS__, GG_CONCAT(gg_result_, __LINE__).status()); \
  target = *std::move(GG_CONCAT(gg_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
