// The meter's memory in one context, and the launches there that it has not seen the end of.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/device/cuda/driver/driver.h"
#include "core/device/cuda/meter/board_reader.h"

namespace gpugraph::cuda::meter {

struct Measurement {
  uint64_t id = 0;
  std::vector<MeasuredKernel> kernels;
  // One for each kernel.
  std::vector<uint32_t> numbers;
};

// It never waits for the program's work, which may itself be waiting for the calling thread. What
// it has made in its context goes with that context.
class Station {
 public:
  // For the current context.
  static absl::StatusOr<std::shared_ptr<Station>> Open(uint64_t context_number);

  // The first of `count` numbers that no recent kernel has.
  uint32_t TakeNumbers(uint32_t count) { return next_number_.fetch_add(count); }
  // The data of a launch whose kernels' numbers are their grid ids plus `offset`.
  uint64_t LaunchWord(uint32_t offset, bool measured) const;

  // These enclose a launch on `stream`. One that is not measured needs only the second.
  absl::Status BeforeMeasuring(uint64_t id, CUstream stream, bool with_spans);
  absl::Status AfterLaunch(CUstream stream, Measurement measurement);

  bool Idle();
  bool Measuring();
  // Adds the measurements whose launches have ended.
  absl::Status Collect(std::vector<Measurement>& done);
  // After this it makes no more calls in its context. It waits for any that is under way.
  void Close();

  BoardReader& reader() { return reader_; }
  uint64_t grid_base() const { return grid_base_; }

 private:
  struct Pending {
    uint32_t first_chunk = 0;
    // Null until it has been launched.
    CUevent ended = nullptr;
    Measurement measurement;
  };

  explicit Station(uint64_t context_number);

  absl::Status Clear();
  void ForgetIdleStreams();

  const uint64_t grid_base_;
  // Never freed, as the device may write it until the process ends.
  Board* const board_;
  BoardReader reader_;
  CUcontext context_ = nullptr;
  CUdeviceptr table_ = 0;
  CUstream own_stream_ = nullptr;
  CUevent cleared_ = nullptr;
  std::atomic<uint32_t> next_number_ = 0;

  // Taken before `mutex_`.
  std::timed_mutex collecting_;
  std::mutex mutex_;
  bool closed_ = false;
  bool with_spans_ = false;
  uint32_t chunks_used_ = 0;
  uint32_t number_at_clearing_ = 0;
  std::map<uint64_t, Pending> pending_;
  // An event after the last launch on each stream, with the thread for a per-thread stream.
  absl::flat_hash_map<std::pair<CUstream, pid_t>, CUevent> last_launches_;
};

}  // namespace gpugraph::cuda::meter
