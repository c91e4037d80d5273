#include "core/base/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "core/base/descriptor.h"

namespace gpugraph {
namespace {

std::vector<char*> NullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

absl::Status SpawnFailure(int error) {
  return {absl::ErrnoToStatusCode(error), std::generic_category().message(error)};
}

}  // namespace

absl::StatusOr<pid_t> Spawn(std::vector<std::string> command, SpawnOptions options) {
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy = [&] {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
  };

  const int first_free =
      std::max(options.descriptors.empty() ? 0 : options.descriptors.rbegin()->first,
               STDERR_FILENO) +
      1;
  std::vector<Descriptor> copies;
  for (const auto& [theirs, ours] : options.descriptors) {
    if (ours == kNullDevice) {
      posix_spawn_file_actions_addopen(&files, theirs, "/dev/null", O_RDWR, 0);
      continue;
    }
    // Each moves up first, so that an earlier one cannot land on it.
    copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, first_free));
    if (!copies.back().valid()) return SpawnFailure(errno);
    posix_spawn_file_actions_adddup2(&files, copies.back().get(), theirs);
  }
  if (options.close_the_rest) posix_spawn_file_actions_addclosefrom_np(&files, first_free);

  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &options.blocked_signals);
  posix_spawnattr_setflags(
      &attributes, POSIX_SPAWN_SETSIGMASK | (options.own_group ? POSIX_SPAWN_SETPGROUP : 0) |
                       (options.default_signal_actions ? POSIX_SPAWN_SETSIGDEF : 0));

  pid_t child = 0;
  const int error =
      posix_spawnp(&child, command[0].c_str(), &files, &attributes, NullTerminated(command).data(),
                   options.environment ? NullTerminated(*options.environment).data() : environ);
  if (error != 0) return SpawnFailure(error);
  return child;
}

int AwaitExit(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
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

}  // namespace gpugraph
