// The gRPC server: our services, with standard health and reflection.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/contexts/registry.h"
#include "server/store/archive.h"
#include "server/transport/method_tally.h"

namespace gpugraph {

class RpcServer {
 public:
  // `registry` and `archive` must outlive the server. See Listener for the addresses.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(
      Registry& registry, store::Archive& archive, const std::vector<std::string>& addresses);

  // Ends every context, so that waiting calls learn why, and then stops.
  ~RpcServer();

  // With the real port in place of a port 0.
  std::vector<std::string> addresses() const;
  const MethodTallies& tallies() const;

 private:
  struct Parts;

  RpcServer(Registry& registry, store::Archive& archive);

  std::unique_ptr<Parts> parts_;
};

}  // namespace gpugraph
