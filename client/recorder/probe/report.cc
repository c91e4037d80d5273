#include "client/recorder/probe/report.h"

#include <pthread.h>

#include <cstdio>
#include <mutex>
#include <optional>

#include "core/base/error.h"
#include "core/recording/journal/codec.h"

namespace gpugraph::recorder {
namespace {

constexpr std::chrono::seconds kPatience(20);

// The probe uses std::mutex: Abseil's checks for deadlocks on each lock unless the process opts
// out.
struct Reporter {
  Modes modes;
  std::atomic<bool> reporting = false;
  std::mutex mutex;
  std::optional<RingWriter> ring;
  std::string bytes;
};

}  // namespace

absl::Status StartReporting(const Settings& settings) {
  auto& reporter = TheOnly<Reporter>();
  GG_ASSIGN_OR_RETURN(reporter.ring, RingWriter::Connect(settings.collector));
  reporter.modes = settings.modes;
  reporter.reporting = true;
  // A forked child cannot use its parent's CUDA, and must not keep its parent's record open.
  pthread_atfork(nullptr, nullptr, [] {
    TheOnly<Reporter>().reporting = false;
    TheOnly<Reporter>().ring.reset();
  });
  return absl::OkStatus();
}

bool Reporting() { return TheOnly<Reporter>().reporting.load(std::memory_order_relaxed); }

void StopReporting(const char* reason) {
  if (!TheOnly<Reporter>().reporting.exchange(false)) return;
  std::fprintf(stderr, "gpugraph: The rest of process %d is not recorded. %s\n", getpid(), reason);
}

const Modes& ChosenModes() { return TheOnly<Reporter>().modes; }

RingSignals& Signals() { return TheOnly<Reporter>().ring->signals(); }

int LineSocket() { return TheOnly<Reporter>().ring->line(); }

void Report(Event event) {
  if (!Reporting()) return;
  auto& reporter = TheOnly<Reporter>();
  const std::lock_guard lock(reporter.mutex);
  reporter.bytes.clear();
  AppendEvent(event, reporter.bytes);
  if (!reporter.ring->Send(reporter.bytes, kPatience)) StopReporting("gpugraph does not listen.");
}

uint32_t ThisThread() {
  thread_local const uint32_t id = gettid();
  return id;
}

uint64_t Nanos() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

void Warn(const absl::Status& status, absl::string_view consequence) {
  if (!status.ok()) Report(Warned{absl::StrCat(consequence, " ", status.message())});
}

}  // namespace gpugraph::recorder
