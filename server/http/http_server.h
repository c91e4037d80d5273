// Serves routes on a loopback port, behind the guards that a page in a browser needs.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/http/exchange.h"

namespace gpugraph::http {

// It serves until it is destroyed.
class HttpServer {
 public:
  // `address` is HOST:PORT on loopback.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& address,
                                                           Routes routes);

  virtual ~HttpServer() = default;

  // "http://HOST:PORT/", with the real port in place of a port 0.
  virtual std::string url() const = 0;
};

}  // namespace gpugraph::http
