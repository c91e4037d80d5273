#include "server/channel/worker_process.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "core/base/error.h"
#include "core/base/program.h"
#include "core/base/spawn.h"
#include "core/base/wire_status.h"

namespace gpugraph {
namespace {

// The rest of the daemon's environment may hold secrets, and a worker runs its client's code.
bool IsForWorkers(absl::string_view variable) {
  constexpr absl::string_view kStarts[] = {
      "CUDA_",         "CUPTI_",        "NVIDIA_",        "LD_LIBRARY_PATH=",
      "LD_PRELOAD=",   "HOME=",         "PATH=",          "TMPDIR=",
      "ASAN_OPTIONS=", "TSAN_OPTIONS=", "UBSAN_OPTIONS=", "GPUGRAPH_RECORDER="};
  return std::ranges::any_of(kStarts,
                             [&](auto start) { return absl::StartsWith(variable, start); });
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Create() {
  std::unique_ptr<WorkerProcess> worker(new WorkerProcess);
  GG_ASSIGN_OR_RETURN(worker->channel_, Channel::ForDaemon(worker->worker_end_));
  return worker;
}

absl::Status WorkerProcess::Spawn(const std::optional<std::string>& visible_devices) {
  std::vector<std::string> changes;
  if (visible_devices) changes.push_back("CUDA_VISIBLE_DEVICES=" + *visible_devices);
  std::vector<std::string> environment = EnvironmentWith(changes);
  std::erase_if(environment, std::not_fn(IsForWorkers));
  // The driver makes dozens of allocations for each node, and huge pages spare most of their
  // faults.
  environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");

  const Channel::WorkerEnd end = std::move(worker_end_);
  const std::string program = ProgramDirectory() / "gpugraph-worker";
  const absl::StatusOr<pid_t> pid =
      gpugraph::Spawn({program}, {.descriptors = {{STDIN_FILENO, kNullDevice},
                                                  {STDOUT_FILENO, STDERR_FILENO},
                                                  {Channel::kWorkerSocket, end.socket.get()},
                                                  {Channel::kWorkerMemory, end.memory.get()}},
                                  .close_the_rest = true,
                                  .environment = std::move(environment),
                                  .own_group = true});
  pid_ = pid.value_or(0);
  if (pid.ok()) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("Cannot start ", program, ": ", pid.status().message(), "."));
}

std::string WorkerProcess::Kill() {
  if (pid_ == 0) return "is not running";
  kill(pid_, SIGKILL);
  const int status = AwaitExit(std::exchange(pid_, 0));
  return WIFSIGNALED(status) ? absl::StrCat("was ended by SIG", sigabbrev_np(WTERMSIG(status)))
                             : absl::StrCat("exited with status ", WEXITSTATUS(status));
}

uint64_t WorkerProcess::ResidentBytes() const {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream(absl::StrCat("/proc/", pid_, "/statm")) >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

absl::Status StatusOf(const internal::WorkerReply& reply) {
  if (reply.code() == 0) return absl::OkStatus();
  return FromWire({reply.code(), reply.message(), reply.details()});
}

}  // namespace gpugraph
