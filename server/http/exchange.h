// A request and its reply, as handlers see them: free of the HTTP library.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace gpugraph::http {

inline constexpr absl::string_view kJsonType = "application/json";

struct Request {
  // Empty if it is not given. It is UTF-8.
  std::string Parameter(const std::string& name) const {
    const auto found = parameters.find(name);
    return found == parameters.end() ? "" : found->second;
  }

  const std::multimap<std::string, std::string>& parameters;
  // Whether the caller has the reply of this version already, and so needs no body.
  std::function<bool(absl::string_view version)> has_version;
  absl::string_view body;
};

struct Reply {
  std::string body;
  absl::string_view type = kJsonType;
  // Any text that changes whenever the body does. If it is empty, the body itself serves.
  std::string version;
};

using Handler = std::function<absl::StatusOr<Reply>(const Request&)>;

// By exact path.
struct Routes {
  absl::flat_hash_map<std::string, Handler> get;
  absl::flat_hash_map<std::string, Handler> post;
  // Paths that need no identity. All others need the read role.
  absl::flat_hash_set<std::string> open;
  size_t max_body_bytes = 0;
};

}  // namespace gpugraph::http
