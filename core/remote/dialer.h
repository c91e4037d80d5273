// Opens channels to daemons, with the TLS and the token that credentials ask for.
#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/remote/credentials.h"

namespace gpugraph::client {

class TokenSource;

class Dialer {
 public:
  // Reads the credentials' files, unless all `hosts` are Unix sockets.
  static absl::StatusOr<Dialer> For(const std::vector<std::string>& hosts,
                                    const Credentials& credentials);

  // `address` has passed CheckAddress, and `dns_name` is the name that it was looked up under, if
  // any. Nothing is sent until the first call. It refuses to expose the token.
  absl::StatusOr<std::shared_ptr<grpc::Channel>> Dial(const std::string& address,
                                                      const std::string& dns_name = "") const;

 private:
  Dialer() = default;

  absl::StatusOr<std::shared_ptr<TokenSource>> TokenFor(absl::string_view address) const;

  Credentials credentials_;
  // Each is null if there is none.
  std::shared_ptr<grpc::ChannelCredentials> tls_;
  std::shared_ptr<TokenSource> token_;
};

}  // namespace gpugraph::client
