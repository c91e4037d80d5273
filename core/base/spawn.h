// Starting another program, and waiting for it.
#pragma once

#include <signal.h>
#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace gpugraph {

// In SpawnOptions::descriptors, it stands for /dev/null.
inline constexpr int kNullDevice = -1;

struct SpawnOptions {
  // From a number in the child to the descriptor of this process that it gets there.
  std::map<int, int> descriptors;
  // Whether the child loses all that come after those and the standard three.
  bool close_the_rest = false;
  // NAME=VALUE entries. Absent for this process's.
  std::optional<std::vector<std::string>> environment;
  // In a group of its own, a terminal's Ctrl-C does not reach it.
  bool own_group = false;
  sigset_t blocked_signals{};
  // Otherwise it ignores the signals that this process does.
  bool default_signal_actions = false;
};

// A name without a slash is looked for in PATH. A failure's message is the system's bare reason.
absl::StatusOr<pid_t> Spawn(std::vector<std::string> command, SpawnOptions options = {});

// The child's status as waitpid gives it.
int AwaitExit(pid_t child);

// This process's environment, with these NAME=VALUE entries added or put in place.
std::vector<std::string> EnvironmentWith(const std::vector<std::string>& changes);

}  // namespace gpugraph
