#include "server/devices/spares.h"

#include <poll.h>

namespace gpugraph {
namespace {

// For a spare that would not start, and a driver that did not work at first.
constexpr absl::Duration kSpareRetry = absl::Seconds(30);
constexpr std::chrono::seconds kSpareOpenTime{60};

bool HasDied(WorkerProcess& worker) {
  pollfd watched{.fd = worker.channel().socket(), .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

}  // namespace

Spares::Spares(Devices& devices, size_t count, internal::WorkerRequest open)
    : count_(count), open_(std::move(open)) {
  if (count > 0) keeper_ = std::jthread([this, &devices] { Keep(devices); });
}

Spares::~Spares() {
  const absl::MutexLock lock(&mutex_);
  closed_ = true;
}

std::unique_ptr<WorkerProcess> Spares::Take(const v1::Device& device) {
  const absl::MutexLock lock(&mutex_);
  taken_ = true;
  for (auto& ready = ready_[device.id()]; !ready.empty();) {
    std::unique_ptr<WorkerProcess> worker = std::move(ready.front());
    ready.pop_front();
    if (!HasDied(*worker)) return worker;
  }
  return nullptr;
}

std::unique_ptr<WorkerProcess> Spares::Prepare(const v1::Device& device) {
  auto worker = WorkerProcess::Create();
  if (!worker.ok() || !(*worker)->Spawn(device.uuid()).ok()) return nullptr;
  internal::WorkerRequest request = open_;
  *request.mutable_open()->mutable_device() = device;
  internal::WorkerReply reply;
  Channel& channel = (*worker)->channel();
  const bool opened =
      channel.Send(request).ok() &&
      channel.Await(SteadyClock::now() + kSpareOpenTime) == Channel::Outcome::kArrived &&
      channel.Receive(reply).ok() && StatusOf(reply).ok();
  return opened ? *std::move(worker) : nullptr;
}

void Spares::Keep(Devices& devices) {
  const auto lacks = [this](const v1::Device& device) {
    const absl::MutexLock lock(&mutex_);
    return !closed_ && ready_[device.id()].size() < count_;
  };
  const auto stirred = [this] {
    mutex_.AssertHeld();
    return closed_ || taken_;
  };
  for (bool closed = false; !closed;) {
    const v1::ListDevicesResponse host = devices.List();
    for (const v1::Device& device : host.devices()) {
      // A spare would take the one context that a GPU in exclusive-process mode allows.
      const bool wanted = device.kind() == v1::DEVICE_KIND_CUDA
                              ? device.status().compute_mode() != v1::COMPUTE_MODE_EXCLUSIVE_PROCESS
                              : host.devices_size() == 1;
      while (wanted && device.health().healthy() && lacks(device)) {
        std::unique_ptr<WorkerProcess> worker = Prepare(device);
        if (worker == nullptr) break;
        const absl::MutexLock lock(&mutex_);
        ready_[device.id()].push_back(std::move(worker));
      }
    }
    const absl::MutexLock lock(&mutex_);
    mutex_.AwaitWithTimeout(absl::Condition(&stirred), kSpareRetry);
    taken_ = false;
    closed = closed_;
  }
}

}  // namespace gpugraph
