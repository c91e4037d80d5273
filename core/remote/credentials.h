// How a client says who it is, and which daemons it believes. docs/security.md is the guide.
#pragma once

#include <string>

namespace gpugraph::client {

// None of it applies to a unix: address. With no token and no certificate, a loopback address gets
// the local token of this user's daemon.
struct Credentials {
  // Each field from its variable, such as GPUGRAPH_TOKEN_FILE.
  static Credentials FromEnvironment();

  bool UsesTls() const;

  std::string token_file;
  // Each `tls_` field implies it.
  bool tls = false;
  // Paths of PEM files. Without `tls_ca`, the system's authorities count.
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  // The name in the daemon's certificate, if it is not the address's host.
  std::string tls_server_name;
  // Whether the token may travel beyond loopback without TLS.
  bool insecure = false;
};

}  // namespace gpugraph::client
