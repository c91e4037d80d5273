// gpugraph-worker: one context, in a process that a bad kernel may ruin and the daemon may kill.
#include <malloc.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "core/base/arena.h"
#include "core/base/error.h"
#include "core/base/wire_status.h"
#include "server/channel/channel.h"
#include "server/worker/handler.h"
#include "server/worker/plain_run.h"

namespace gpugraph {
namespace {

// Longer than a client's round trip, so that launches in a row never have to wake the worker.
constexpr std::chrono::microseconds kStayAwake{500};

void SetStatus(const absl::Status& status, internal::WorkerReply& reply) {
  WireStatus wire = ToWire(status);
  reply.set_code(wire.code);
  reply.set_message(std::move(wire.message));
  reply.set_details(std::move(wire.details));
}

absl::Status Serve(Channel& channel, Handler& handler) {
  while (channel.Spin(kStayAwake) || channel.Await() == Channel::Outcome::kArrived) {
    const auto request = MakeInArena<internal::WorkerRequest>();
    const auto reply = MakeInArena<internal::WorkerReply>();
    absl::Status status = channel.Receive(*request);
    if (status.ok()) status = handler.Handle(*request, *reply);
    if (!status.ok()) SetStatus(status, *reply);
    if (status = channel.Send(*reply); status.ok()) continue;
    reply->Clear();
    SetStatus(status, *reply);
    GG_RETURN_IF_ERROR(channel.Send(*reply));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace gpugraph

int main(int argc, char** argv) {
  // As `gpugraph replay --in-process` starts it. It exits in full, for the sake of tools.
  if (argc == 5 && absl::string_view(argv[1]) == "--capsule") {
    const absl::StatusOr<bool> well = gpugraph::RunPlainly(argv[2], argv[3], argv[4]);
    if (well.ok()) return *well ? 0 : 1;
    std::fprintf(stderr, "gpugraph: %s\n", std::string(well.status().message()).c_str());
    return absl::IsInvalidArgument(well.status()) ? 2 : 1;
  }
  // A worker inside a kernel cannot notice that its channel has closed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // So that a kernel's printf comes before its assert.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  // Otherwise each large message would fault its pages in afresh.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  const auto channel = gpugraph::Channel::ForWorker();
  if (!channel.ok()) {
    std::fputs("gpugraph-worker is started by gpugraphd, and does nothing by itself.\n", stderr);
    return 2;
  }
  gpugraph::Handler handler((*channel)->window());
  // No destructor runs: the device may be ruined, or still busy.
  std::_Exit(gpugraph::Serve(**channel, handler).ok() ? 0 : 1);
}
