// The ways to name a fleet's hosts: addresses, hosts files, and DNS names with many addresses.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace gpugraph::client {

// A host is unix:PATH, HOST:PORT, or dns:NAME:PORT, which stands for every address of NAME.
absl::Status CheckHost(absl::string_view host);

struct DnsName {
  std::string name;
  std::string port;
};
// Empty unless `host` is dns:NAME:PORT, or dns:///NAME:PORT as gRPC spells it.
std::optional<DnsName> AsDnsName(absl::string_view host);

// One host a line; `#` starts a comment. A file with no host is an error.
absl::StatusOr<std::vector<std::string>> ReadHostsFile(const std::filesystem::path& path);

// Gives a name's numeric addresses, such as "10.0.0.7" and "fd00::7". It may block.
using Resolver = std::function<absl::StatusOr<std::vector<std::string>>(const std::string& name)>;
absl::StatusOr<std::vector<std::string>> SystemResolver(const std::string& name);

}  // namespace gpugraph::client
