#include "server/daemon/grpc_log.h"

#include <grpc/support/log.h>

#include "absl/strings/match.h"

namespace gpugraph {
namespace {

// gRPC's threads may outlast the log.
ABSL_CONST_INIT absl::Mutex capture_mutex(absl::kConstInit);
Log* capturing_log ABSL_GUARDED_BY(capture_mutex) = nullptr;

void CaptureInto(Log* log) {
  const absl::MutexLock lock(&capture_mutex);
  capturing_log = log;
}

}  // namespace

GrpcLogCapture::GrpcLogCapture(Log& log) {
  CaptureInto(&log);
  // The macro went when gRPC moved to Abseil's logging.
#ifdef GPR_ASSERT
  gpr_set_log_function([](gpr_log_func_args* line) {
    // gRPC aborts next, before the log's thread could write it.
    if (absl::StrContains(line->message, "assertion failed")) {
      std::fprintf(stderr, "%s:%d: %s\n", line->file, line->line, line->message);
    }
    const absl::MutexLock lock(&capture_mutex);
    if (capturing_log != nullptr) capturing_log->Count("grpc", {{"message", line->message}});
  });
#endif
}

GrpcLogCapture::~GrpcLogCapture() { CaptureInto(nullptr); }

}  // namespace gpugraph
