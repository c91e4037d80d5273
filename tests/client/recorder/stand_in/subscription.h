// What the stand-in for CUPTI sets, and the stand-in driver obeys.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

namespace gpugraph::stand_in {

struct Subscription {
  std::atomic<CUpti_CallbackFunc> callback = nullptr;
  std::atomic<void*> user = nullptr;
  std::array<std::atomic<bool>, CUPTI_DRIVER_TRACE_CBID_SIZE> enabled{};
  std::atomic<bool> hears_of_modules = false;

  std::mutex mutex;
  bool tracing = false;
  std::vector<CUpti_ActivityKernel9> records;
};

[[gnu::visibility("default")]] Subscription& TheSubscription();

}  // namespace gpugraph::stand_in
