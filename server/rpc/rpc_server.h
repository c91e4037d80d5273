// The gRPC server: our services, with standard health and reflection.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/access.h"
#include "server/contexts/registry.h"
#include "server/store/archive.h"
#include "server/transport/method_tally.h"

namespace gpugraph {

class RpcServer {
 public:
  // All but the addresses must outlive the server. See Listener for those.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(
      Registry& registry, store::Archive& archive, Access& access, Log& log,
      const std::vector<std::string>& addresses);

  // Ends every context, so that waiting calls learn why, and then stops.
  ~RpcServer();

  // From now on it makes no context, and its health is NOT_SERVING. All other calls go on.
  void Drain();
  // Whether no change or launch is under way, and no client seems about to make one. Poll it from
  // one thread.
  bool IsDrained();

  // With the real port in place of a port 0.
  std::vector<std::string> addresses() const;
  const MethodTallies& tallies() const;

 private:
  struct Parts;

  explicit RpcServer(std::unique_ptr<Parts> parts);

  void OfferLocalTokens(Roster& roster, Log& log);

  std::unique_ptr<Parts> parts_;
};

}  // namespace gpugraph
