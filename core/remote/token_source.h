// A token that follows its file, and the interceptor that puts it on every call of a channel.
#pragma once

#include <grpcpp/support/client_interceptor.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"

namespace gpugraph::client {

// Thread-safe.
class TokenSource {
 public:
  // Fails unless the file holds a token now.
  static absl::StatusOr<std::shared_ptr<TokenSource>> FromFile(const std::filesystem::path& path);
  // That of this user's daemon on a loopback port, whenever there is one.
  static std::shared_ptr<TokenSource> Local(int port);

  TokenSource(std::filesystem::path path, bool local) : path_(std::move(path)), local_(local) {}

  // "Bearer TOKEN", or empty.
  std::string Header();
  // Makes the next call look at the file, as after a refusal.
  void Doubt();

 private:
  const std::filesystem::path path_;
  const bool local_;
  absl::Mutex mutex_;
  std::string header_ ABSL_GUARDED_BY(mutex_);
  std::chrono::steady_clock::time_point trusted_until_ ABSL_GUARDED_BY(mutex_);
};

// gRPC's own call credentials refuse a channel without TLS, even on loopback.
std::unique_ptr<grpc::experimental::ClientInterceptorFactoryInterface> NewTokenSender(
    std::shared_ptr<TokenSource> source);

}  // namespace gpugraph::client
