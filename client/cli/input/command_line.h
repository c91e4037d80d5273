// From the program's arguments to the command that they choose, with its flags filled in.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/commands/command.h"

namespace gpugraph::cli {

struct Invocation {
  // Null if the arguments ask only for `help`.
  std::unique_ptr<Command> command;
  std::string help;
  std::vector<std::string> servers;
  std::optional<absl::Duration> deadline;
  client::Credentials credentials = client::Credentials::FromEnvironment();
};

absl::StatusOr<Invocation> ParseCommandLine(const std::vector<std::string>& arguments);

// It is known without parsing, so that a mistake in the arguments is reported as JSON too.
bool AsksForJson(const std::vector<std::string>& arguments);

}  // namespace gpugraph::cli
