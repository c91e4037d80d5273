#include "server/http/http_server.h"

#include <httplib.h>

#include <cerrno>
#include <cstring>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "server/http/dispatcher.h"
#include "server/rpc/listener.h"

namespace gpugraph::http {
namespace {

constexpr size_t kHttpThreads = 16;
constexpr time_t kIdleSeconds = 1;
constexpr time_t kSilenceSeconds = 5;

absl::Status CannotServe(absl::StatusCode code, absl::string_view address, absl::string_view why) {
  return {code, absl::StrCat("Cannot serve HTTP on ", Quote(address), ": ", why, ".")};
}

std::unique_ptr<httplib::Server> NewServer(const ServerTls* tls) {
  if (tls == nullptr) return std::make_unique<httplib::Server>();
  return std::make_unique<httplib::SSLServer>([tls](auto&& listener) {
    // Current cpp-httplib passes an untyped pointer.
    if constexpr (requires { tls->Serve(listener); }) {
      tls->Serve(listener);
    } else {
      tls->Serve(*static_cast<SSL_CTX*>(listener));
    }
    return true;
  });
}

class RunningServer final : public HttpServer {
 public:
  RunningServer(std::string host, Routes routes, const Access& access, Log& log)
      : scheme_(access.tls() == nullptr ? "http" : "https"),
        host_(std::move(host)),
        dispatcher_(host_, std::move(routes), access, log),
        server_(NewServer(access.tls())) {
    server_->new_task_queue = [] { return new httplib::ThreadPool(kHttpThreads); };
    // A connection holds a thread, so each one serves a single request.
    server_->set_keep_alive_max_count(1).set_keep_alive_timeout(kIdleSeconds);
    server_->set_read_timeout(kSilenceSeconds).set_write_timeout(kSilenceSeconds);
    server_->set_tcp_nodelay(true);
    // The library's default is SO_REUSEPORT, with which a second daemon would share the port.
    server_->set_socket_options([this](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
      socket_ = socket;
    });
    dispatcher_.Attach(*server_);
  }

  ~RunningServer() override { server_->stop(); }

  // On failure, errno says why.
  bool Listen(int port) {
    // One family, or else `localhost` would fall back on IPv6 where its port is taken.
    const bool ipv6 = absl::StartsWith(host_, "[");
    server_->set_address_family(ipv6 ? AF_INET6 : AF_INET);
    const std::string host = ipv6 ? host_.substr(1, host_.size() - 2) : host_;
    errno = EADDRNOTAVAIL;
    port_ = port == 0 ? server_->bind_to_any_port(host) : port;
    if (port_ < 0 || (port != 0 && !server_->bind_to_port(host, port))) return false;
    listen(socket_, SOMAXCONN);  // the library's backlog of 5 is less than one page's requests
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    // Until then, stop() would do nothing.
    while (!server_->is_running()) absl::SleepFor(absl::Milliseconds(1));
    return true;
  }

  std::string url() const override { return absl::StrCat(scheme_, "://", host_, ":", port_, "/"); }

 private:
  const absl::string_view scheme_;
  const std::string host_;
  const Dispatcher dispatcher_;
  const std::unique_ptr<httplib::Server> server_;
  int socket_ = -1;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& address,
                                                              Routes routes, const Access& access,
                                                              Log& log) {
  const size_t colon = address.rfind(':');
  int port = 0;
  if (absl::StartsWith(address, "unix:") || colon == std::string::npos ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port)) {
    return CannotServe(absl::StatusCode::kInvalidArgument, address, "it is not HOST:PORT");
  }
  GG_RETURN_IF_ERROR(Listener::Claim(address, access).status());
  auto server =
      std::make_unique<RunningServer>(address.substr(0, colon), std::move(routes), access, log);
  if (server->Listen(port)) return server;
  return CannotServe(absl::StatusCode::kFailedPrecondition, address, std::strerror(errno));
}

}  // namespace gpugraph::http
