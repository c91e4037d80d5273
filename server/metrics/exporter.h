// The daemon's Prometheus metrics, read when they are scraped. docs/metrics.md is the manual.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "server/contexts/registry.h"
#include "server/store/archive.h"
#include "server/transport/method_tally.h"

namespace gpugraph::metrics {

inline constexpr absl::string_view kContentType = "text/plain; version=0.0.4; charset=utf-8";

// Thread-safe. What it is given must outlive it.
class Exporter {
 public:
  Exporter(Registry& registry, const store::Archive& archive, const MethodTallies& rpcs)
      : registry_(registry), archive_(archive), rpcs_(rpcs) {}

  // It waits for no worker and no disk, and only briefly for the driver.
  std::string Scrape();

 private:
  std::optional<v1::ListDevicesResponse> ReadDevices();

  Registry& registry_;
  const store::Archive& archive_;
  const MethodTallies& rpcs_;
  const absl::Time start_ = absl::Now();

  absl::Mutex mutex_;
  // Scrapes share one reading, so a driver that hangs holds one thread.
  std::shared_future<v1::ListDevicesResponse> reading_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace gpugraph::metrics
