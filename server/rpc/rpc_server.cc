#include "server/rpc/rpc_server.h"

#include <grpcpp/grpcpp.h>

#include "core/base/error.h"
#include "server/access/local_token_file.h"
#include "server/rpc/archive_service.h"
#include "server/rpc/capsule_service.h"
#include "server/rpc/device_service.h"
#include "server/rpc/diagnostic_service.h"
#include "server/rpc/graph_service.h"
#include "server/rpc/health_service.h"
#include "server/rpc/program_service.h"
#include "server/rpc/reflection_service.h"

namespace gpugraph {
namespace {

// Until a new connection has spoken HTTP/2. gRPC's default is two minutes.
constexpr int kHandshakeMillis = 20'000;
// gRPC hangs up on a client that pings more often, and by default allows one in five minutes.
constexpr int kLeastMillisBetweenPings = 500;
// For replies that are on their way. Then open streams are cancelled.
constexpr std::chrono::milliseconds kShutdownGrace{200};
// A client whose launch has just ended still wants its results, but a kept context may idle for
// days.
constexpr std::chrono::seconds kQuietBeforeStop{1};

std::shared_ptr<grpc::ServerCredentials> TcpCredentials(const ServerTls* tls) {
  if (tls == nullptr) return grpc::InsecureServerCredentials();
  const TlsFiles files = tls->CheckedCopies();
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          files.key, files.cert, files.client_ca, /*refresh_interval_sec=*/1));
  options.watch_identity_key_cert_pairs();
  if (!files.client_ca.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace

struct RpcServer::Parts {
  explicit Parts(const Needs& needs)
      : registry(needs.registry),
        programs(needs.programs),
        gate(needs.gate),
        graphs(registry, driver_pool, needs.log),
        diagnostics(registry, programs, needs.program_graphs, needs.checker, archive_pool),
        uploads(needs.archive, needs.program_graphs, archive_pool),
        feeds(programs, needs.memory, archive_pool),
        router(needs.access.roster(), gate.connections(), needs.memory,
               registry.limits().message_bytes, needs.log) {}

  Registry& registry;
  Programs& programs;
  Gate& gate;
  std::vector<std::unique_ptr<LocalTokenFile>> token_files;
  // Apart, so that a slow driver or disk holds up no reader.
  Pool driver_pool{2};
  Pool archive_pool{2};
  DeviceService devices{registry, driver_pool};
  GraphService graphs;
  CapsuleService capsules{registry};
  DiagnosticService diagnostics;
  ArchiveService uploads;
  ProgramService feeds;
  HealthService health{registry, gate};
  ReflectionService reflection;
  Router router;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> over_tcp;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> over_unix;
  // While it drains.
  uint64_t writes_ended = 0;
  SteadyClock::time_point last_write;
};

RpcServer::RpcServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const Needs& needs) {
  std::unique_ptr<RpcServer> started(new RpcServer(std::make_unique<Parts>(needs)));
  Parts& parts = *started->parts_;
  grpc::ServerBuilder builder;
  constexpr auto kFromGate =
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD;
  parts.over_tcp = builder.experimental().AddExternalConnectionAcceptor(
      kFromGate, TcpCredentials(needs.access.tls()));
  parts.over_unix = builder.experimental().AddExternalConnectionAcceptor(
      kFromGate, grpc::InsecureServerCredentials());
  builder.SetMaxReceiveMessageSize(needs.registry.limits().message_bytes);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastMillisBetweenPings);
  parts.devices.AddTo(parts.router);
  parts.graphs.AddTo(parts.router);
  parts.capsules.AddTo(parts.router);
  parts.diagnostics.AddTo(parts.router);
  parts.uploads.AddTo(parts.router);
  parts.feeds.AddTo(parts.router);
  parts.health.AddTo(parts.router);
  parts.reflection.AddTo(parts.router);
  GG_RETURN_IF_ERROR(parts.router.Register(builder));

  parts.server = builder.BuildAndStart();
  if (parts.server == nullptr) return absl::InternalError("gRPC cannot start.");
  started->OfferLocalTokens(needs.access.roster(), needs.log);
  parts.router.Start();
  parts.gate.Start([&parts](const Listener& listener, int socket, const std::string& /*peer*/) {
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
    connection.fd = socket;
    (listener.is_tcp() ? parts.over_tcp : parts.over_unix)->HandleNewConnection(&connection);
  });
  return started;
}

void RpcServer::OfferLocalTokens(Roster& roster, Log& log) {
  for (const auto& listener : parts_->gate.listeners()) {
    if (!listener->is_loopback()) continue;
    auto file = LocalTokenFile::Open(listener->port());
    if (file.ok()) {
      roster.AddLocalToken(parts_->token_files.emplace_back(*std::move(file))->token());
    } else {
      log.Warn("no_local_token",
               {{"address", listener->address()},
                {"message", absl::StrCat(file.status().message(),
                                         ". GPUGRAPH_TOKEN_DIR names another directory.")}});
    }
  }
}

void RpcServer::Drain() {
  parts_->graphs.RefuseNewContexts();
  parts_->health.StopServing();
  parts_->last_write = SteadyClock::now();
}

bool RpcServer::IsDrained() {
  const auto [begun, ended] = parts_->router.writes();
  if (std::exchange(parts_->writes_ended, ended) != ended) parts_->last_write = SteadyClock::now();
  if (begun != ended) return false;
  return SteadyClock::now() - parts_->last_write >= kQuietBeforeStop ||
         std::ranges::all_of(parts_->registry.List(),
                             [](const auto& context) { return context->record().ended(); });
}

RpcServer::~RpcServer() {
  if (parts_->server == nullptr) return;
  parts_->programs.ExpectToStop();
  parts_->registry.Close();
  parts_->gate.Stop();
  parts_->server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  parts_->router.Stop();
}

const MethodTallies& RpcServer::tallies() const { return parts_->router.tallies(); }

}  // namespace gpugraph
