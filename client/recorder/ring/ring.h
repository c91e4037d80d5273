// Shared memory that carries one process's events to the collector. Sending takes no system call,
// and what was sent outlives a crash of the sender.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/base/descriptor.h"

namespace gpugraph::recorder {

// What is told beside the events, as it is too frequent for one or goes the other way.
struct RingSignals {
  // The process's waits for the device.
  std::atomic<uint64_t> waits_begun;
  std::atomic<uint64_t> waits_ended;
  // The collector sets these, the instance last, and the probe clears that.
  alignas(64) std::atomic<uint64_t> instance_to_time;
  std::atomic<uint32_t> launches_to_time;
};

struct RingMemory {
  static constexpr size_t kBytes = 32 << 20;

  alignas(64) std::atomic<uint64_t> written;
  alignas(64) std::atomic<uint64_t> read;
  alignas(64) RingSignals signals;
  alignas(64) char bytes[kBytes];
};

struct UnmapRing {
  void operator()(RingMemory* memory) const;
};
using MappedRing = std::unique_ptr<RingMemory, UnmapRing>;

// The collector's socket, which has no file and so leaves nothing behind.
absl::StatusOr<Descriptor> ListenForRings(uint64_t collector);

// Not thread-safe.
class RingWriter {
 public:
  static absl::StatusOr<RingWriter> Connect(uint64_t collector);

  // It waits while the ring is full. False, for good, once the collector has gone or has made no
  // room within `patience`.
  bool Send(absl::string_view message, std::chrono::milliseconds patience);
  // Any thread may use these.
  RingSignals& signals() const { return memory_->signals; }
  // For a HoldLine.
  int line() const { return socket_.get(); }

 private:
  RingWriter(Descriptor socket, MappedRing memory)
      : socket_(std::move(socket)), memory_(std::move(memory)) {}

  bool Put(absl::string_view bytes, std::chrono::milliseconds patience);

  Descriptor socket_;
  MappedRing memory_;
  bool broken_ = false;
};

class RingReader {
 public:
  // UNAVAILABLE if nobody is connecting. It takes only processes of this user, or of root.
  static absl::StatusOr<RingReader> Accept(const Descriptor& listener);

  uint32_t process_id() const { return process_id_; }
  RingSignals& signals() const { return memory_->signals; }
  int line() const { return socket_.get(); }
  // Once true, the next Receive is the last that finds anything.
  bool WriterHasGone() const;
  // The messages that are whole by now, for ForEachMessage. Nothing if the ring is damaged.
  std::optional<std::string> Receive();

 private:
  RingReader(Descriptor socket, MappedRing memory, uint32_t process_id)
      : socket_(std::move(socket)), memory_(std::move(memory)), process_id_(process_id) {}

  Descriptor socket_;
  MappedRing memory_;
  uint32_t process_id_;
  uint64_t read_ = 0;
  std::string pending_;
};

// False as soon as `visit` is.
bool ForEachMessage(absl::string_view messages, absl::FunctionRef<bool(absl::string_view)> visit);

}  // namespace gpugraph::recorder
