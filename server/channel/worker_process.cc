#include "server/channel/worker_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <vector>

#include "absl/strings/match.h"
#include "core/base/error.h"
#include "core/base/program.h"
#include "core/base/wire_status.h"

namespace gpugraph {
namespace {

// The rest of the daemon's environment may hold secrets, and a worker runs its client's code.
bool IsForWorkers(absl::string_view variable) {
  constexpr absl::string_view kStarts[] = {
      "CUDA_", "CUPTI_",  "NVIDIA_",       "LD_LIBRARY_PATH=", "LD_PRELOAD=",   "HOME=",
      "PATH=", "TMPDIR=", "ASAN_OPTIONS=", "TSAN_OPTIONS=",    "UBSAN_OPTIONS="};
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
  constexpr absl::string_view kVisible = "CUDA_VISIBLE_DEVICES=";
  std::string pinned = absl::StrCat(kVisible, visible_devices.value_or(""));
  // The driver makes dozens of allocations for each node, and huge pages spare most of their
  // faults.
  std::string huge_pages = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
  std::vector<char*> environment = {huge_pages.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const bool replaced = visible_devices && absl::StartsWith(*entry, kVisible);
    if (IsForWorkers(*entry) && !replaced) environment.push_back(*entry);
  }
  if (visible_devices) environment.push_back(pinned.data());
  environment.push_back(nullptr);

  // The memory moves up first, so that the socket cannot land on it.
  const Channel::WorkerEnd end = std::move(worker_end_);
  const Descriptor memory(fcntl(end.memory.get(), F_DUPFD_CLOEXEC, Channel::kWorkerMemory + 1));
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, end.socket.get(), Channel::kWorkerSocket);
  posix_spawn_file_actions_adddup2(&files, memory.get(), Channel::kWorkerMemory);
  posix_spawn_file_actions_addclosefrom_np(&files, Channel::kWorkerMemory + 1);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  // In a group of its own, a terminal's Ctrl-C reaches only the daemon.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::string program = ProgramDirectory() / "gpugraph-worker";
  char* const arguments[] = {program.data(), nullptr};
  const int error =
      posix_spawn(&pid_, program.c_str(), &files, &attributes, arguments, environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return absl::OkStatus();
  pid_ = 0;
  return absl::InternalError(
      absl::StrCat("Cannot start ", program, ": ", std::strerror(error), "."));
}

std::string WorkerProcess::Kill() {
  if (pid_ == 0) return "is not running";
  kill(pid_, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = 0;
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
