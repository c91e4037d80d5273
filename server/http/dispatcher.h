// Between the HTTP library and the routes: who may ask, how much they may send, ETags and errors.
#pragma once

#include <httplib.h>

#include <string>
#include <utility>

#include "server/access/access.h"
#include "server/http/exchange.h"

namespace gpugraph::http {

class Dispatcher {
 public:
  // `host` is the name that the server listens under.
  Dispatcher(std::string host, Routes routes, const Access& access, Log& log)
      : host_(std::move(host)), routes_(std::move(routes)), access_(access), log_(log) {}

  // This must outlive `server`.
  void Attach(httplib::Server& server) const;

 private:
  bool IsOwnHost(absl::string_view header) const;
  absl::Status Admit(const httplib::Request& request) const;
  // Answers all but the POSTs that may go on to send a body. Returns whether it has answered.
  bool Screen(const httplib::Request& request, httplib::Response& response) const;

  const std::string host_;
  const Routes routes_;
  const Access& access_;
  Log& log_;
};

}  // namespace gpugraph::http
