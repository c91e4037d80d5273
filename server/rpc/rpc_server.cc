#include "server/rpc/rpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <sys/stat.h>

#include "absl/strings/str_join.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "server/rpc/archive_service.h"
#include "server/rpc/device_service.h"
#include "server/rpc/diagnostic_service.h"
#include "server/rpc/graph_service.h"
#include "server/rpc/health_service.h"
#include "server/rpc/listener.h"

namespace gpugraph {
namespace {

constexpr int kAnalysisThreads = 4;
// For replies that are on their way. Then open streams are cancelled.
constexpr std::chrono::milliseconds kShutdownGrace{200};

}  // namespace

struct RpcServer::Parts {
  Parts(Registry& contexts, store::Archive& archive)
      : registry(contexts), uploads(archive, archive_pool) {}

  Registry& registry;
  std::vector<std::unique_ptr<Listener>> listeners;
  // Apart, so that a slow driver or disk holds up no reader, and a long check no new context.
  Pool driver_pool{2};
  Pool analysis_pool{kAnalysisThreads};
  Pool archive_pool{2};
  DeviceService devices{registry.devices(), driver_pool};
  GraphService graphs{registry, driver_pool};
  DiagnosticService diagnostics{registry, analysis_pool, archive_pool};
  ArchiveService uploads;
  HealthService health;
  Router router;
  std::unique_ptr<grpc::Server> server;
};

RpcServer::RpcServer(Registry& registry, store::Archive& archive)
    : parts_(std::make_unique<Parts>(registry, archive)) {}

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(
    Registry& registry, store::Archive& archive, const std::vector<std::string>& addresses) {
  std::unique_ptr<RpcServer> started(new RpcServer(registry, archive));
  Parts& parts = *started->parts_;
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  for (const std::string& address : addresses) {
    GG_ASSIGN_OR_RETURN(parts.listeners.emplace_back(), Listener::Claim(address));
    builder.AddListeningPort(address, grpc::InsecureServerCredentials(),
                             parts.listeners.back()->port());
  }
  // Otherwise a second daemon would share the port, and get half of the clients.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  parts.devices.AddTo(parts.router);
  parts.graphs.AddTo(parts.router);
  parts.diagnostics.AddTo(parts.router);
  parts.uploads.AddTo(parts.router);
  parts.health.AddTo(parts.router);
  GG_RETURN_IF_ERROR(parts.router.Register(builder));

  // A socket's mode follows the umask, and whoever may connect may run code.
  const mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
  parts.server = builder.BuildAndStart();
  umask(mask);
  if (parts.server == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat(
        "Cannot listen on ", absl::StrJoin(addresses, " and "), ". Is a port in use?"));
  }
  parts.router.Start();
  return started;
}

RpcServer::~RpcServer() {
  if (parts_->server == nullptr) return;
  parts_->registry.Close();
  parts_->server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  parts_->router.Stop();
}

std::vector<std::string> RpcServer::addresses() const {
  std::vector<std::string> addresses;
  addresses.reserve(parts_->listeners.size());
  for (const auto& listener : parts_->listeners) addresses.push_back(listener->address());
  return addresses;
}

const MethodTallies& RpcServer::tallies() const { return parts_->router.tallies(); }

}  // namespace gpugraph
