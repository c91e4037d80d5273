#include "core/device/cuda/meter/station.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>

#include "core/device/cuda/meter/read_table.h"

namespace gpugraph::cuda::meter {
namespace {

constexpr size_t kMaxBusyStreams = 256;

Board* NewBoard() {
  return static_cast<Board*>(
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

bool StillRuns(CUevent event) { return Driver().cuEventQuery(event) == CUDA_ERROR_NOT_READY; }

absl::Status RecordEvent(CUstream stream, CUevent& event) {
  if (event == nullptr) GG_CU_OR_RETURN(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  return GG_CU(cuEventRecord, event, stream);
}

class InContext {
 public:
  explicit InContext(CUcontext context) { Driver().cuCtxPushCurrent(context); }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() { Driver().cuCtxPopCurrent(&popped_); }

 private:
  CUcontext popped_ = nullptr;
};

}  // namespace

Station::Station(uint64_t context_number)
    : grid_base_(context_number << 32), board_(NewBoard()), reader_(*board_, grid_base_) {}

absl::StatusOr<std::shared_ptr<Station>> Station::Open(uint64_t context_number) {
  const BesideCaptures beside;
  std::shared_ptr<Station> station(new Station(context_number));
  CUdeviceptr board = 0;
  GG_CU_OR_RETURN(cuCtxGetCurrent, &station->context_);
  GG_CU_OR_RETURN(cuMemHostRegister, station->board_, sizeof(Board), CU_MEMHOSTREGISTER_DEVICEMAP);
  GG_CU_OR_RETURN(cuMemHostGetDevicePointer, &board, station->board_, 0);
  constexpr uint64_t kPageBytes = 1 << kPageShift;
  GG_CU_OR_RETURN(cuMemAlloc, &station->table_, sizeof(Table) + kPageBytes);
  const CUdeviceptr table = station->table_ = (station->table_ + kPageBytes - 1) & -kPageBytes;
  GG_CU_OR_RETURN(cuStreamCreate, &station->own_stream_, CU_STREAM_NON_BLOCKING);
  GG_CU_OR_RETURN(cuMemsetD8Async, table, 0, sizeof(Table), station->own_stream_);
  GG_CU_OR_RETURN(cuMemcpyHtoDAsync, table, &board, sizeof(board), station->own_stream_);
  GG_CU_OR_RETURN(cuStreamSynchronize, station->own_stream_);
  return station;
}

uint64_t Station::LaunchWord(uint32_t offset, bool measured) const {
  return kSeal << kSealShift | table_ >> kPageShift << kTableShift | offset % kNumbers << 1 |
         (measured ? 1 : 0);
}

absl::Status Station::Clear() {
  const size_t end = offsetof(Table, chunks) + chunks_used_ * sizeof(Chunk);
  GG_CU_OR_RETURN(cuMemsetD8Async, table_ + offsetof(Table, header), 0,
                  end - offsetof(Table, header), own_stream_);
  chunks_used_ = 0;
  number_at_clearing_ = next_number_;
  return RecordEvent(own_stream_, cleared_);
}

absl::Status Station::BeforeMeasuring(uint64_t id, CUstream stream, bool with_spans) {
  const BesideCaptures beside;
  const std::lock_guard lock(mutex_);
  // Numbers come round again, and must not find their old chunks.
  const bool old = next_number_ - number_at_clearing_ > kNumbers / 2;
  with_spans_ = with_spans;
  if (pending_.empty() && (old || with_spans || chunks_used_ > kMaxChunks / 16)) {
    GG_RETURN_IF_ERROR(Clear());
  } else if (old) {
    return absl::FailedPreconditionError("An earlier one that was measured has not ended.");
  }
  if (cleared_ != nullptr) GG_CU_OR_RETURN(cuStreamWaitEvent, stream, cleared_, 0);
  pending_[id].first_chunk = chunks_used_;
  return absl::OkStatus();
}

absl::Status Station::AfterLaunch(CUstream stream, Measurement measurement) {
  const BesideCaptures beside;
  const std::lock_guard lock(mutex_);
  if (last_launches_.size() > kMaxBusyStreams) ForgetIdleStreams();
  absl::Status status =
      RecordEvent(stream, last_launches_[{stream, stream == CU_STREAM_PER_THREAD ? gettid() : 0}]);
  const auto pending = pending_.find(measurement.id);
  if (pending == pending_.end()) return status;
  pending->second.measurement = std::move(measurement);
  status.Update(RecordEvent(stream, pending->second.ended));
  if (!status.ok()) pending_.erase(pending);
  return status;
}

void Station::ForgetIdleStreams() {
  absl::erase_if(last_launches_, [](const auto& entry) {
    if (StillRuns(entry.second)) return false;
    Driver().cuEventDestroy(entry.second);
    return true;
  });
}

bool Station::Idle() {
  const BesideCaptures beside;
  const std::lock_guard lock(mutex_);
  if (!closed_) ForgetIdleStreams();
  return closed_ || last_launches_.empty();
}

bool Station::Measuring() {
  const std::lock_guard lock(mutex_);
  return !pending_.empty();
}

absl::Status Station::Collect(std::vector<Measurement>& done) {
  const std::unique_lock alone(collecting_, std::chrono::seconds(5));
  std::unique_lock lock(mutex_);
  if (!alone || closed_ || pending_.empty()) return absl::OkStatus();
  const BesideCaptures beside;
  const InContext current(context_);
  std::vector<uint64_t> ids;
  KernelsByNumber kernels;
  uint32_t first_chunk = kMaxChunks;
  for (auto& [id, pending] : pending_) {
    if (pending.ended == nullptr || StillRuns(pending.ended)) continue;
    ids.push_back(id);
    first_chunk = std::min(first_chunk, pending.first_chunk);
    Measurement& one = pending.measurement;
    for (size_t i = 0; i < one.kernels.size(); ++i) {
      const auto [entry, first] = kernels.try_emplace(one.numbers[i], &one.kernels[i]);
      if (!first) entry->second->overflowed = one.kernels[i].overflowed = true;
    }
  }
  if (ids.empty()) return absl::OkStatus();
  const bool with_spans = with_spans_;
  lock.unlock();
  const absl::Status spans =
      with_spans ? ReadSpans(table_, own_stream_, kernels) : absl::OkStatus();
  const absl::StatusOr<uint32_t> used =
      spans.ok() ? ReadTable(table_, own_stream_, first_chunk, kernels) : spans;
  lock.lock();
  chunks_used_ = used.value_or(kMaxChunks);
  for (const uint64_t id : ids) {
    Pending pending = std::move(pending_.extract(id).mapped());
    Driver().cuEventDestroy(pending.ended);
    if (!used.ok()) pending.measurement.kernels.clear();
    done.push_back(std::move(pending.measurement));
  }
  return used.status();
}

void Station::Close() {
  const std::scoped_lock lock(collecting_, mutex_);
  closed_ = true;
}

}  // namespace gpugraph::cuda::meter
