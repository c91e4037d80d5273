#include "client/cpp/private_daemon.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "core/base/error.h"
#include "core/base/program.h"
#include "core/base/spawn.h"
#include "core/base/text.h"

namespace gpugraph::client {
namespace {

constexpr absl::Duration kStartTimeout = absl::Seconds(60);
constexpr absl::Duration kStopTimeout = absl::Seconds(20);

absl::Status CannotStart(absl::string_view why) {
  return absl::UnavailableError(absl::StrCat("Cannot start gpugraphd: ", Printable(why), "."));
}

absl::StatusOr<std::filesystem::path> MakeSocketDirectory() {
  // A socket's path holds 107 bytes, and gRPC gives these characters a meaning in an address.
  const char* variable = std::getenv("TMPDIR");
  const absl::string_view wanted = variable == nullptr ? "" : variable;
  const bool usable = absl::StartsWith(wanted, "/") && wanted.size() <= 80 &&
                      wanted.find_first_of("%?#,\n") == absl::string_view::npos;
  const std::filesystem::path parent = usable ? variable : "/tmp";
  std::string path = parent / "gpugraph-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    return CannotStart(
        absl::StrCat("no directory can be made in ", parent.string(), ": ", std::strerror(errno)));
  }
  return path;
}

size_t CountFlag(const std::vector<std::string>& flags, absl::string_view name) {
  return std::ranges::count_if(
      flags, [&](absl::string_view flag) { return flag.substr(0, flag.find('=')) == name; });
}

// Returns the wait status.
int Terminate(pid_t pid) {
  kill(pid, SIGINT);
  const absl::Time deadline = absl::Now() + kStopTimeout;
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    if (absl::Now() > deadline) kill(pid, SIGKILL);
    absl::SleepFor(absl::Milliseconds(1));
  }
  return status;
}

}  // namespace

absl::StatusOr<std::unique_ptr<PrivateDaemon>> PrivateDaemon::Start(
    const std::vector<std::string>& flags) {
  return Start(ProgramDirectory() / "gpugraphd", flags);
}

absl::StatusOr<std::unique_ptr<PrivateDaemon>> PrivateDaemon::Start(
    const std::filesystem::path& program, const std::vector<std::string>& flags) {
  std::unique_ptr<PrivateDaemon> daemon(new PrivateDaemon);
  GG_ASSIGN_OR_RETURN(daemon->directory_, MakeSocketDirectory());
  std::vector<std::string> arguments = {"." / program, "--listen",
                                        "unix:" + (daemon->directory_ / "socket").string(),
                                        "--exit-with-parent"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  GG_RETURN_IF_ERROR(daemon->Spawn(std::move(arguments)));
  GG_RETURN_IF_ERROR(
      daemon->AwaitListeners(1 + CountFlag(flags, "--listen"), CountFlag(flags, "--http") > 0));
  return daemon;
}

absl::Status PrivateDaemon::Spawn(std::vector<std::string> arguments) {
  int input[2] = {-1, -1};
  int output[2] = {-1, -1};
  const bool piped = pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0;
  stdin_ = Descriptor(input[1]);
  stdout_ = Descriptor(output[0]);
  const Descriptor its_input(input[0]);
  const Descriptor its_output(output[1]);
  if (!piped) return CannotStart(std::strerror(errno));

  // A terminal's Ctrl-C reaches only this process, which decides when the daemon stops.
  const absl::StatusOr<pid_t> pid = gpugraph::Spawn(
      arguments,
      {.descriptors = {{STDIN_FILENO, its_input.get()}, {STDOUT_FILENO, its_output.get()}},
       .own_group = true,
       .default_signal_actions = true});
  if (!pid.ok()) return CannotStart(absl::StrCat(arguments[0], ": ", pid.status().message()));
  pid_ = *pid;
  return absl::OkStatus();
}

absl::Status PrivateDaemon::AwaitListeners(size_t count, bool http) {
  const absl::Time deadline = absl::Now() + kStartTimeout;
  std::string line;
  while (addresses_.size() < count || (http && dashboard_.empty())) {
    if (absl::Now() > deadline) {
      return CannotStart("it is not serving after " + absl::FormatDuration(kStartTimeout));
    }
    pollfd output = {.fd = stdout_.get(), .events = POLLIN};
    if (poll(&output, 1, /*timeout=*/1000) <= 0) continue;
    char next = 0;
    if (read(stdout_.get(), &next, 1) != 1) return CannotStart("it exited before it served");
    if (next != '\n') {
      line += next;
      continue;
    }
    if (absl::string_view address = line; absl::ConsumePrefix(&address, "listening on ")) {
      addresses_.emplace_back(address);
    } else if (absl::ConsumePrefix(&address, "dashboard at ")) {
      dashboard_ = std::string(address);
    }
    line.clear();
  }
  return absl::OkStatus();
}

void PrivateDaemon::RemoveSocket() {
  std::error_code ignored;
  if (!directory_.empty()) std::filesystem::remove_all(std::exchange(directory_, {}), ignored);
}

void PrivateDaemon::Wait() const {
  siginfo_t ignored;
  // Stop reaps it.
  while (waitid(P_PID, pid_, &ignored, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
}

absl::Status PrivateDaemon::Stop() {
  const int status = pid_ == 0 ? 0 : Terminate(std::exchange(pid_, 0));
  stdin_ = Descriptor();
  stdout_ = Descriptor();
  RemoveSocket();
  if (status == 0) return absl::OkStatus();
  return absl::InternalError(
      WIFSIGNALED(status)
          ? absl::StrCat("gpugraphd was killed by signal ", WTERMSIG(status), ".")
          : absl::StrCat("gpugraphd exited with status ", WEXITSTATUS(status), "."));
}

}  // namespace gpugraph::client
