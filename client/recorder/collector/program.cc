#include "client/recorder/collector/program.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph::recorder {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> EnvironmentWith(const std::vector<std::string>& changes) {
  std::vector<std::string> all = changes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto replaces = [&](const std::string& change) {
      return absl::StartsWith(*entry, change.substr(0, change.find('=') + 1));
    };
    if (std::ranges::none_of(changes, replaces)) all.emplace_back(*entry);
  }
  return all;
}

}  // namespace

absl::StatusOr<RecordedProgram> RecordedProgram::Start(
    std::vector<std::string> command, const std::vector<std::string>& environment) {
  sigset_t passed;
  sigemptyset(&passed);
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGABRT, SIGCHLD}) {
    sigaddset(&passed, signal);
  }
  // Blocked, and not ignored, which the program would inherit. Writes then only fail.
  sigset_t blocked = passed;
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  sigset_t original;
  pthread_sigmask(SIG_BLOCK, &blocked, &original);
  std::signal(SIGCHLD, SIG_DFL);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &original);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::vector<std::string> variables = EnvironmentWith(environment);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command[0].c_str(), nullptr, &attributes,
                                 Pointers(command).data(), Pointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) return Invalid("Cannot run ", Quote(command[0]), ": ", std::strerror(error), ".");
  return RecordedProgram(pid, passed);
}

std::optional<int> RecordedProgram::Wait(absl::Duration patience) {
  const timespec time = absl::ToTimespec(patience);
  siginfo_t signal{};
  // A terminal signals the whole group, and so has told the program itself.
  if (sigtimedwait(&passed_, &signal, &time) > 0 && signal.si_signo != SIGCHLD &&
      signal.si_code != SI_KERNEL && signal.si_pid != pid_) {
    kill(pid_, signal.si_signo);
  }
  int status = 0;
  return waitpid(pid_, &status, WNOHANG) == pid_ ? std::optional(status) : std::nullopt;
}

void EndLike(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    prctl(PR_SET_DUMPABLE, 0);  // the core that matters is the program's
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, WTERMSIG(wait_status));
    std::signal(WTERMSIG(wait_status), SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(WTERMSIG(wait_status));
  }
  _exit(WEXITSTATUS(wait_status));
}

}  // namespace gpugraph::recorder
