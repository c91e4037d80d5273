// gpugraphd
#include <poll.h>
#include <sys/signalfd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "absl/time/clock.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "server/daemon/flags.h"
#include "server/http/http_server.h"
#include "server/http/routes.h"
#include "server/metrics/exporter.h"
#include "server/rpc/listener.h"
#include "server/rpc/rpc_server.h"

namespace gpugraph {
namespace {

void Log(absl::string_view line) {
  std::cerr << absl::StrCat(
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ ", absl::Now(), absl::UTCTimeZone()), Printable(line),
      "\n");
}

void LogContext(const v1::Context& context) {
  const std::string event =
      context.end_message().empty()
          ? absl::StrCat("started on ", context.device().id(), ", worker ", context.worker_pid())
          : "ended. " + context.end_message();
  Log(absl::StrCat(context.name(), " ", event));
}

// Before any thread starts, so that all of them block these signals.
Descriptor CatchStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  // Past a limit on the size of files, a write then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // Inherited as ignored, it would let a worker's id be reused before the daemon has reaped it.
  std::signal(SIGCHLD, SIG_DFL);
  return Descriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

void AwaitStop(const Descriptor& signals, bool exit_with_parent) {
  pollfd watched[] = {{.fd = signals.get(), .events = POLLIN},
                      {.fd = exit_with_parent ? STDIN_FILENO : -1, .events = POLLIN}};
  while (true) {
    if (poll(watched, std::size(watched), -1) <= 0) continue;
    char ignored[256];
    if (watched[0].revents != 0 || read(STDIN_FILENO, ignored, sizeof(ignored)) <= 0) return;
  }
}

// Null without --http.
absl::StatusOr<std::unique_ptr<http::HttpServer>> StartHttp(Registry& registry,
                                                            metrics::Exporter& exporter,
                                                            const DaemonFlags& flags) {
  if (!flags.http) return nullptr;
  GG_ASSIGN_OR_RETURN(http::Routes routes, http::AllRoutes(registry, flags.peers));
  routes.get["/metrics"] = [&exporter](const http::Request& /*request*/) {
    return http::Reply{exporter.Scrape(), metrics::kContentType};
  };
  return http::HttpServer::Start(*flags.http, std::move(routes));
}

int CannotServe(const absl::Status& failure) {
  std::cerr << "gpugraphd: " << failure.message() << "\n";
  return absl::IsInvalidArgument(failure) ? 2 : 1;
}

int Serve(DaemonFlags flags) {
  const Descriptor signals = CatchStopSignals();
  // Abseil's default in a distribution's build, and dearer than the locks themselves.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  if (flags.listen.empty()) flags.listen = {DefaultListenAddress()};
  const auto archive =
      store::Archive::Open({.directory = flags.state_dir,
                            .retention = absl::Seconds(flags.archive_retention_seconds),
                            .limit_bytes = flags.archive_limit_bytes,
                            .log = Log});
  if (!archive.ok()) return CannotServe(archive.status());
  Registry::Options options{.expose_addresses = flags.expose_addresses};
  if (!flags.quiet) options.observer = LogContext;
  Registry registry(**archive, std::move(options));
  const auto server = RpcServer::Start(registry, **archive, flags.listen);
  if (!server.ok()) return CannotServe(server.status());
  metrics::Exporter exporter(registry, **archive, (*server)->tallies());
  const auto web = StartHttp(registry, exporter, flags);
  if (!web.ok()) return CannotServe(web.status());
  for (const std::string& address : (*server)->addresses()) {
    std::cout << "listening on " << address << '\n' << std::flush;
  }
  if (*web != nullptr) std::cout << "dashboard at " << (*web)->url() << '\n' << std::flush;
  // A driver can take seconds to start, and a fleet's first query waits only two.
  const std::jthread warm_up([&] {
    if (!flags.exit_with_parent) registry.devices().List();
  });
  AwaitStop(signals, flags.exit_with_parent);
  return 0;
}

}  // namespace
}  // namespace gpugraph

int main(int argc, char** argv) {
  auto flags = gpugraph::ParseDaemonFlags(argc, argv);
  if (const int* status = std::get_if<int>(&flags)) return *status;
  return gpugraph::Serve(std::get<gpugraph::DaemonFlags>(std::move(flags)));
}
