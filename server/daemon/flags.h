// gpugraphd's command line.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gpugraph {

struct DaemonFlags {
  std::vector<std::string> listen;
  std::optional<std::string> http;
  std::vector<std::string> peers;
  bool expose_addresses = false;
  bool exit_with_parent = false;
  bool quiet = false;
};

// Or the status to exit with, after it has printed the help or a mistake.
std::variant<DaemonFlags, int> ParseDaemonFlags(int argc, char** argv);

}  // namespace gpugraph
