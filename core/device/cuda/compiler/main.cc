// gpugraph-compiler: one run of NVRTC, from a CompileRequest on standard input to a CompileReply on
// standard output. A child compiles in a sandbox, while this process hands it headers and times it.
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "absl/time/time.h"
#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/cuda/compiler/header_socket.h"
#include "core/device/cuda/compiler/nvrtc.h"
#include "core/device/cuda/compiler/sandbox.h"

namespace gpugraph::cuda {
namespace {

using internal::CompileReply;
using internal::CompileRequest;

bool WriteReply(const absl::Status& status, CompileReply& reply, int file) {
  reply.set_code(status.raw_code());
  reply.set_message(std::string(status.message()));
  return reply.SerializeToFileDescriptor(file);
}

[[noreturn]] void CompileInSandbox(const Nvrtc& nvrtc, const CompileRequest& request, int socket,
                                   int result) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
  CompileReply reply;
  absl::Status status = EnterSandbox(socket, request.memory_limit_bytes());
  if (status.ok()) status = nvrtc.Compile(request, reply);
  std::_Exit(WriteReply(status, reply, result) ? 0 : 1);
}

// False if the time ran out before the sandbox was done.
bool ServeHeaders(int socket, const std::filesystem::path& headers, absl::Duration time) {
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    const absl::Duration left = time - absl::FromChrono(std::chrono::steady_clock::now() - start);
    if (left <= absl::ZeroDuration()) return false;
    pollfd request = {.fd = socket, .events = POLLIN};
    const timespec wait = absl::ToTimespec(left);
    if (ppoll(&request, 1, &wait, nullptr) > 0 && !AnswerForHeader(socket, headers)) return true;
  }
}

absl::Status OverMemory(const CompileRequest& request) {
  return absl::ResourceExhaustedError(absl::StrCat("The compiler needed more than its limit of ",
                                                   ByteSize(request.memory_limit_bytes()),
                                                   " of memory (--max-compile-memory)."));
}

absl::Status Supervise(const CompileRequest& request, CompileReply& reply) {
  GG_ASSIGN_OR_RETURN(const Nvrtc nvrtc, Nvrtc::Load(request.driver_major()));
  const Descriptor result(memfd_create("gpugraph-result", 0));
  int ends[2] = {-1, -1};
  const bool ready = result.valid() && socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0;
  const pid_t child = ready ? fork() : -1;
  if (child < 0) return absl::ErrnoToStatus(errno, "Cannot start the compiler");
  close(ends[child == 0 ? 0 : 1]);
  if (child == 0) CompileInSandbox(nvrtc, request, ends[1], result.get());

  const absl::Duration time = absl::Nanoseconds(request.time_limit_nanos());
  const bool in_time = ServeHeaders(ends[0], nvrtc.headers(), time);
  // One that is exiting keeps its own status.
  kill(child, SIGKILL);
  int ending = 0;
  rusage used{};
  TEMP_FAILURE_RETRY(wait4(child, &ending, 0, &used));
  if (!in_time) {
    return absl::ResourceExhaustedError(absl::StrCat("The compiler ran past its limit of ",
                                                     absl::FormatDuration(time),
                                                     " (--max-compile-time)."));
  }
  if (ending == 0 && lseek(result.get(), 0, SEEK_SET) == 0 &&
      reply.ParseFromFileDescriptor(result.get())) {
    const absl::Status status(static_cast<absl::StatusCode>(reply.code()), reply.message());
    return absl::IsResourceExhausted(status) ? OverMemory(request) : status;
  }
  // Parts of NVRTC crash when an allocation fails.
  if (std::cmp_greater(used.ru_maxrss * 1024, request.memory_limit_bytes() / 3)) {
    return OverMemory(request);
  }
  return Invalid(
      "The compiler crashed",
      WIFSIGNALED(ending) ? absl::StrCat(" with SIG", sigabbrev_np(WTERMSIG(ending))) : "", ".");
}

}  // namespace
}  // namespace gpugraph::cuda

int main() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  gpugraph::internal::CompileRequest request;
  if (isatty(STDIN_FILENO) != 0 || !request.ParseFromFileDescriptor(STDIN_FILENO) ||
      request.source().empty()) {
    std::fputs("gpugraph-compiler is started by a worker, and does nothing by itself.\n", stderr);
    return 2;
  }
  gpugraph::internal::CompileReply reply;
  const absl::Status status = gpugraph::cuda::Supervise(request, reply);
  return gpugraph::cuda::WriteReply(status, reply, STDOUT_FILENO) ? 0 : 1;
}
