#include "server/transport/admission.h"

#include <grpc/grpc_security_constants.h>

#include "absl/strings/match.h"

namespace gpugraph {

Role RoleNeededFor(const google::protobuf::MethodDescriptor& method) {
  const absl::string_view service = method.service()->full_name();
  if (service == "grpc.health.v1.Health") return Role::kNone;
  // So a new service is closed until it is named here.
  const bool reads =
      service == "gpugraph.v1.DeviceService" || service == "gpugraph.v1.DiagnosticService";
  return reads ? Role::kRead : Role::kWrite;
}

Caller Identify(const Roster& roster, const grpc::ServerContext& call) {
  const auto& metadata = call.client_metadata();
  if (const auto header = metadata.find("authorization"); header != metadata.end()) {
    return roster.ByAuthorization({header->second.data(), header->second.size()});
  }
  if (absl::StartsWith(call.peer(), "unix:")) return roster.local();
  if (const auto tls = call.auth_context()) {
    const std::vector<grpc::string_ref> names = tls->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
    if (!names.empty()) return roster.ByCommonName({names[0].data(), names[0].size()});
  }
  return roster.anonymous();
}

}  // namespace gpugraph
