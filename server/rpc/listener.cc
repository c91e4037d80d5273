#include "server/rpc/listener.h"

#include <fcntl.h>
#include <netdb.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

constexpr absl::string_view kUnixScheme = "unix:";

bool IsLoopback(const addrinfo& info) {
  if (info.ai_family == AF_INET) {
    const in_addr_t host = ntohl(reinterpret_cast<sockaddr_in*>(info.ai_addr)->sin_addr.s_addr);
    return host >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<sockaddr_in6*>(info.ai_addr)->sin6_addr);
}

bool IsTaken(const addrinfo& info) {
  const Descriptor probe(socket(info.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int yes = 1;
  setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  return bind(probe.get(), info.ai_addr, info.ai_addrlen) != 0 && errno == EADDRINUSE;
}

}  // namespace

std::string DefaultListenAddress() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  return runtime != nullptr ? absl::StrCat(kUnixScheme, runtime, "/gpugraphd.sock")
                            : absl::StrCat(kUnixScheme, "/tmp/gpugraphd-", getuid(), ".sock");
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Claim(const std::string& address,
                                                          const Access& access) {
  std::unique_ptr<Listener> listener(new Listener(address));
  absl::string_view path = address;
  const absl::Status status =
      absl::ConsumePrefix(&path, kUnixScheme)
          ? listener->ClaimSocket(std::string(absl::StripPrefix(path, "//")))
          : listener->CheckPort(access);
  if (status.ok()) return listener;
  return WithMessage(
      status, absl::StrCat("Cannot listen on ", Quote(address), ": ", status.message(), "."));
}

absl::Status Listener::CheckPort(const Access& access) {
  const absl::string_view address = address_;
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == absl::string_view::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port > UINT16_MAX) {
    return Invalid("it is neither unix:PATH nor HOST:PORT");
  }
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
  const addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.empty() ? nullptr : host.c_str(),
                                    std::to_string(port).c_str(), &hints, &found)) {
    return Invalid(gai_strerror(error));
  }
  const absl::Cleanup release = [&] { freeaddrinfo(found); };
  loopback_ = true;
  for (const addrinfo* info = found; info != nullptr; info = info->ai_next) {
    loopback_ &= IsLoopback(*info);
    if (!loopback_ && !access.MayListenBeyondLoopback()) {
      return Invalid(
          "whoever reaches the daemon runs code on the GPU, so an address beyond loopback needs "
          "--tls-cert, --tls-key and --identities, or else --insecure");
    }
    // gRPC is content with any one of a name's addresses, and would leave the others to a rival.
    if (IsTaken(*info)) return absl::FailedPreconditionError("the port is in use");
  }
  return absl::OkStatus();
}

// gRPC would silently take the path from whoever has it.
absl::Status Listener::ClaimSocket(const std::string& path) {
  sockaddr_un name = {.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof(name.sun_path) ||
      path.find_first_of("%?#") != std::string::npos) {
    return Invalid("a socket's path has 1 to ", sizeof(name.sun_path) - 1,
                   " bytes, and no %, ? or #");
  }
  const std::string lock_path = path + ".lock";
  lock_ = Descriptor(open(lock_path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!lock_.valid()) return Invalid(std::strerror(errno));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    return absl::FailedPreconditionError("another gpugraphd is serving there");
  }
  lock_path_ = lock_path;

  struct stat existing = {};
  if (lstat(path.c_str(), &existing) != 0) return absl::OkStatus();
  if (!S_ISSOCK(existing.st_mode)) return Invalid("a file that is no socket has that path");
  path.copy(name.sun_path, path.size());
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(probe.get(), reinterpret_cast<sockaddr*>(&name), sizeof(name)) != 0 &&
      errno == ECONNREFUSED) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError("another program is serving there");
}

Listener::~Listener() {
  if (!lock_path_.empty()) unlink(lock_path_.c_str());
}

std::string Listener::address() const {
  if (port_ == 0 || absl::StartsWith(address_, kUnixScheme)) return address_;
  return absl::StrCat(address_.substr(0, address_.rfind(':') + 1), port_);
}

}  // namespace gpugraph
