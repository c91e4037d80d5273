// Serves routes on a port, behind the guards that a page in a browser needs.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/access.h"
#include "server/http/exchange.h"

namespace gpugraph::http {

// It serves until it is destroyed.
class HttpServer {
 public:
  // `address` is HOST:PORT. `access` and `log` must outlive it.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& address,
                                                           Routes routes, const Access& access,
                                                           Log& log);

  virtual ~HttpServer() = default;

  // "http://HOST:PORT/" or "https://HOST:PORT/", with the real port in place of a port 0.
  virtual std::string url() const = 0;
};

}  // namespace gpugraph::http
