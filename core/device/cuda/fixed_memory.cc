#include "core/device/cuda/fixed_memory.h"

#include "core/device/cuda/memory.h"
#include "core/device/page_runs.h"

namespace gpugraph::cuda {
namespace {

// The driver honours a wish for an address only in runs of this size.
constexpr uint64_t kReservationBytes = 32 << 20;

class Mappings {
 public:
  Mappings() = default;
  Mappings(const Mappings&) = delete;
  Mappings& operator=(const Mappings&) = delete;
  ~Mappings() {
    for (const ByteRange& run : mapped_) Driver().cuMemUnmap(run.begin, run.end - run.begin);
    for (const ByteRange& run : reserved_)
      Driver().cuMemAddressFree(run.begin, run.end - run.begin);
  }

  absl::Status Reserve(ByteRange run) {
    const uint64_t size = run.end - run.begin;
    CUdeviceptr given = 0;
    if (Driver().cuMemAddressReserve(&given, size, kReservationBytes, run.begin, 0) ==
        CUDA_SUCCESS) {
      reserved_.push_back({given, given + size});
    }
    ForgetDriverLog();
    return given == run.begin && given != 0 ? absl::OkStatus() : absl::AlreadyExistsError("");
  }

  absl::Status Map(ByteRange run, const CUmemAllocationProp& kind) {
    const uint64_t size = run.end - run.begin;
    CUmemGenericAllocationHandle memory = 0;
    GG_CU_OR_RETURN(cuMemCreate, &memory, size, &kind, 0);
    memories_.emplace_back(memory);
    GG_CU_OR_RETURN(cuMemMap, run.begin, size, 0, memory, 0);
    mapped_.push_back(run);
    const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    GG_CU_OR_RETURN(cuMemSetAccess, run.begin, size, &access, 1);
    return GG_CU(cuMemsetD8, run.begin, 0, size);
  }

 private:
  std::vector<ByteRange> reserved_;
  std::vector<ByteRange> mapped_;
  std::vector<Owned<CUmemGenericAllocationHandle, &DriverApi::cuMemRelease>> memories_;
};

}  // namespace

absl::StatusOr<SharedMemories> AllocateFixedMemory(CUdevice device,
                                                   absl::Span<const ByteRange> ranges) {
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  kind.location.id = device;
  size_t page = 0;
  GG_CU_OR_RETURN(cuMemGetAllocationGranularity, &page, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  const auto mappings = std::make_shared<Mappings>();
  for (const ByteRange& run : PageRuns(ranges, kReservationBytes)) {
    GG_RETURN_IF_ERROR(mappings->Reserve(run));
  }
  for (const ByteRange& run : PageRuns(ranges, page)) GG_RETURN_IF_ERROR(mappings->Map(run, kind));
  GG_RETURN_IF_ERROR(ToStatus(Driver().cuCtxSynchronize(), "cuCtxSynchronize"));
  SharedMemories memories;
  for (const ByteRange& range : ranges) memories.push_back(MemoryAt(range.begin, mappings));
  return memories;
}

}  // namespace gpugraph::cuda
