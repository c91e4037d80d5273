// Reads the file of --identities. docs/security.md gives its format.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/identity.h"

namespace gpugraph {

// One line of it.
struct Grant {
  enum class Proof : uint8_t { kToken, kCertificate };

  std::string name;
  Role role = Role::kNone;
  Proof proof = Proof::kToken;
  // The token, or the certificate's common name.
  std::string credential;
};

// An error gives `file` and a line's number but none of its text, as any word may be a token.
absl::StatusOr<std::vector<Grant>> ParseIdentities(absl::string_view text, absl::string_view file);

}  // namespace gpugraph
