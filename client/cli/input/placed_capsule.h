// A capsule that a command has loaded onto a device, or found there.
#pragma once

#include <optional>
#include <string>

#include "client/cli/input/servers.h"
#include "client/cli/report/output.h"
#include "client/cpp/capsule.h"
#include "core/capsule/divergence.h"

namespace gpugraph::cli {

class PlacedCapsule final : public capsule::Runner {
 public:
  struct Where {
    // Empty for the command's one server.
    std::string server;
    std::string device;
    bool measure_accesses = false;
  };

  // It shows progress. Its context lasts until the servers are closed.
  static absl::StatusOr<PlacedCapsule> Load(const CapsuleFile& file, const Where& where,
                                            Servers& servers, const Output& output);
  // `name` is the resource name of its graph.
  static absl::StatusOr<PlacedCapsule> Find(const std::string& name, Servers& servers);

  absl::StatusOr<v1::StepCapsuleResponse> Step(v1::StepCapsuleRequest request) override;
  absl::StatusOr<std::string> Read(const v1::Operand& operand) override;

  client::Context context;
  client::Capsule capsule;
  std::optional<absl::Duration> timeout;

 private:
  PlacedCapsule(client::Context holder, client::Capsule loaded, const std::string& server);
};

}  // namespace gpugraph::cli
