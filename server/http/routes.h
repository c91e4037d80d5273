// All that the daemon serves over HTTP. docs/http-api.md is the manual.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/contexts/registry.h"
#include "server/http/exchange.h"

namespace gpugraph::http {

// The registry must outlive the routes. `peers` are hosts as client::Fleet takes them.
absl::StatusOr<Routes> AllRoutes(Registry& registry, std::vector<std::string> peers);

// Its parts, each in a file of its own.

// The page and its scripts.
void AddPageRoutes(Routes& routes);
// Devices, contexts and graphs.
void AddListRoutes(Registry& registry, Routes& routes);
// Views and diffs, of the daemon's graphs and of posted files.
void AddViewRoutes(Registry& registry, Routes& routes);
// The devices of other daemons. It refuses what names no host.
absl::Status AddPeerRoutes(std::vector<std::string> hosts, Routes& routes);

}  // namespace gpugraph::http
