// An address that the daemon may listen on, held so that no second daemon takes it.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/base/descriptor.h"
#include "server/access/access.h"

namespace gpugraph {

// A socket in the user's runtime directory, or else in /tmp.
std::string DefaultListenAddress();

class Listener {
 public:
  // `address` is unix:PATH or HOST:PORT. `access` says whether it may lie beyond loopback.
  static absl::StatusOr<std::unique_ptr<Listener>> Claim(const std::string& address,
                                                         const Access& access);

  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  // Once it is bound, with the real port in place of a port 0.
  std::string address() const;
  // Where gRPC stores that port.
  int* port() { return &port_; }
  bool is_tcp() const { return !lock_.valid(); }
  bool is_loopback() const { return loopback_; }

 private:
  explicit Listener(std::string address) : address_(std::move(address)) {}

  absl::Status ClaimSocket(const std::string& path);
  absl::Status CheckPort(const Access& access);

  const std::string address_;
  int port_ = 0;
  bool loopback_ = false;
  std::string lock_path_;
  Descriptor lock_;
};

}  // namespace gpugraph
