// A gpugraph-worker, as its daemon sees it.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "gpugraph/internal/worker.pb.h"
#include "server/channel/channel.h"

namespace gpugraph {

class WorkerProcess {
 public:
  // Opens the channel. The process comes with Spawn.
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Create();

  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { Kill(); }

  // The worker dies when the calling thread ends. It gets only the environment that drivers
  // need, in which `visible_devices` replaces the daemon's CUDA_VISIBLE_DEVICES.
  absl::Status Spawn(const std::optional<std::string>& visible_devices);
  // Waits until the process is gone, and says how it ended, as in "exited with status 1".
  std::string Kill();

  // 0 if it cannot be read.
  uint64_t ResidentBytes() const;
  pid_t pid() const { return pid_; }
  Channel& channel() { return *channel_; }

 private:
  WorkerProcess() = default;

  std::unique_ptr<Channel> channel_;
  Channel::WorkerEnd worker_end_;
  pid_t pid_ = 0;
};

absl::Status StatusOf(const internal::WorkerReply& reply);

}  // namespace gpugraph
