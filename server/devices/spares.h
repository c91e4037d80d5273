// Workers that have opened their device ahead of time, which takes most of a second on a GPU.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "server/channel/worker_process.h"
#include "server/devices/devices.h"

namespace gpugraph {

// Thread-safe. A spare has never served anyone. It must outlive the workers that it hands out,
// which die with the thread that started them.
class Spares {
 public:
  // Keeps `count` for each GPU, or for the cpu device on a host with none. `open` lacks its device.
  Spares(Devices& devices, size_t count, internal::WorkerRequest open);
  ~Spares();

  // Null if none is ready.
  std::unique_ptr<WorkerProcess> Take(const v1::Device& device);

 private:
  void Keep(Devices& devices);
  std::unique_ptr<WorkerProcess> Prepare(const v1::Device& device);

  const size_t count_;
  const internal::WorkerRequest open_;
  absl::Mutex mutex_;
  std::map<std::string, std::deque<std::unique_ptr<WorkerProcess>>> ready_ ABSL_GUARDED_BY(mutex_);
  bool taken_ ABSL_GUARDED_BY(mutex_) = false;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread keeper_;
};

}  // namespace gpugraph
