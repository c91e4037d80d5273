#include "core/remote/credentials.h"

#include <cstdlib>

#include "absl/strings/numbers.h"

namespace gpugraph::client {
namespace {

std::string EnvironmentText(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

bool EnvironmentSwitch(const char* name) {
  bool on = false;
  return absl::SimpleAtob(EnvironmentText(name), &on) && on;
}

}  // namespace

Credentials Credentials::FromEnvironment() {
  return {.token_file = EnvironmentText("GPUGRAPH_TOKEN_FILE"),
          .tls = EnvironmentSwitch("GPUGRAPH_TLS"),
          .tls_ca = EnvironmentText("GPUGRAPH_TLS_CA"),
          .tls_cert = EnvironmentText("GPUGRAPH_TLS_CERT"),
          .tls_key = EnvironmentText("GPUGRAPH_TLS_KEY"),
          .tls_server_name = EnvironmentText("GPUGRAPH_TLS_SERVER_NAME"),
          .insecure = EnvironmentSwitch("GPUGRAPH_INSECURE")};
}

bool Credentials::UsesTls() const {
  return tls || !tls_ca.empty() || !tls_cert.empty() || !tls_key.empty() ||
         !tls_server_name.empty();
}

}  // namespace gpugraph::client
