#include "core/device/cuda/memory.h"

#include <algorithm>
#include <cstring>

#include "core/base/data_type.h"
#include "core/base/limits.h"
#include "core/device/cuda/driver/driver.h"

namespace gpugraph::cuda {
namespace {

// Copies from pageable memory and memsets may return early, and launches use another stream.
absl::Status FinishWrites() { return ToStatus(Driver().cuCtxSynchronize(), "cuCtxSynchronize"); }

class LinearMemory final : public DeviceMemory {
 public:
  static absl::StatusOr<std::unique_ptr<DeviceMemory>> Allocate(uint64_t size) {
    CUdeviceptr address = 0;
    GG_CU_OR_RETURN(cuMemAlloc, &address, size);
    auto memory =
        MemoryAt(address, std::make_shared<Owned<CUdeviceptr, &DriverApi::cuMemFree>>(address));
    GG_CU_OR_RETURN(cuMemsetD8, address, 0, size);
    GG_RETURN_IF_ERROR(FinishWrites());
    return memory;
  }

  LinearMemory(CUdeviceptr address, std::shared_ptr<void> owner)
      : address_(address), owner_(std::move(owner)) {}
  native::Handle handle() const override { return address_; }

  absl::Status Write(uint64_t offset, absl::string_view data) override {
    GG_CU_OR_RETURN(cuMemcpyHtoD, address_ + offset, data.data(), data.size());
    return FinishWrites();
  }

  absl::Status Read(uint64_t offset, absl::Span<char> data) override {
    return GG_CU(cuMemcpyDtoH, data.data(), address_ + offset, data.size());
  }

  // Launches have a stream that the legacy one does not wait for.
  void Signal(uint64_t offset) override { Driver().cuMemcpyHtoD(address_ + offset, "\1", 1); }

 private:
  const CUdeviceptr address_;
  const std::shared_ptr<void> owner_;
};

// With unified addressing, kernels reach it at its host address.
class PinnedMemory final : public DeviceMemory {
 public:
  static absl::StatusOr<std::unique_ptr<DeviceMemory>> Allocate(uint64_t size) {
    void* bytes = nullptr;
    GG_CU_OR_RETURN(cuMemHostAlloc, &bytes, size, CU_MEMHOSTALLOC_DEVICEMAP);
    std::memset(bytes, 0, size);
    return std::make_unique<PinnedMemory>(bytes);
  }

  explicit PinnedMemory(void* bytes) : bytes_(bytes) {}
  native::Handle handle() const override { return native::ToHandle(bytes_.get()); }

  absl::Status Write(uint64_t offset, absl::string_view data) override {
    data.copy(static_cast<char*>(bytes_.get()) + offset, data.size());
    return absl::OkStatus();
  }

  absl::Status Read(uint64_t offset, absl::Span<char> data) override {
    std::copy_n(static_cast<char*>(bytes_.get()) + offset, data.size(), data.data());
    return absl::OkStatus();
  }

 private:
  Owned<void*, &DriverApi::cuMemFreeHost> bytes_;
};

// Only copies reach an array, so its format need only have the right size.
class ArrayMemory final : public DeviceMemory {
 public:
  static absl::StatusOr<std::unique_ptr<DeviceMemory>> Allocate(const v1::SnapshotBuffer& buffer) {
    const uint32_t element = SizeOf(buffer.type());
    CUDA_ARRAY3D_DESCRIPTOR layout{};
    layout.Width = buffer.shape(0);
    layout.Depth = buffer.shape(2) > 1 ? buffer.shape(2) : 0;
    layout.Height = buffer.shape(1) > 1 || layout.Depth != 0 ? buffer.shape(1) : 0;
    layout.Format = element == 1   ? CU_AD_FORMAT_UNSIGNED_INT8
                    : element == 2 ? CU_AD_FORMAT_UNSIGNED_INT16
                                   : CU_AD_FORMAT_UNSIGNED_INT32;
    layout.NumChannels = element == 8 ? 2 : 1;
    CUarray array = nullptr;
    GG_CU_OR_RETURN(cuArray3DCreate, &array, &layout);
    auto memory = std::make_unique<ArrayMemory>(array, buffer);

    const std::string zeros(kChunkBytes, '\0');
    for (uint64_t done = 0; done < buffer.size_bytes(); done += zeros.size()) {
      GG_RETURN_IF_ERROR(
          memory->Write(done, absl::string_view(zeros).substr(0, buffer.size_bytes() - done)));
    }
    return memory;
  }

  ArrayMemory(CUarray array, const v1::SnapshotBuffer& buffer)
      : array_(array),
        row_bytes_(buffer.shape(0) * SizeOf(buffer.type())),
        rows_(buffer.shape(1)) {}
  native::Handle handle() const override { return native::ToHandle(array_.get()); }

  absl::Status Write(uint64_t offset, absl::string_view data) override {
    GG_ASSIGN_OR_RETURN(std::string rows, ReadRowsAround(offset, data.size()));
    rows.replace(offset % row_bytes_, data.size(), data.data(), data.size());
    GG_RETURN_IF_ERROR(CopyRows(offset / row_bytes_, rows, /*to_array=*/true));
    return FinishWrites();
  }

  absl::Status Read(uint64_t offset, absl::Span<char> data) override {
    GG_ASSIGN_OR_RETURN(const std::string rows, ReadRowsAround(offset, data.size()));
    rows.copy(data.data(), data.size(), offset % row_bytes_);
    return absl::OkStatus();
  }

 private:
  // A chunk may start or end within an element, which the driver cannot copy.
  absl::StatusOr<std::string> ReadRowsAround(uint64_t offset, uint64_t size) {
    const uint64_t count = (offset % row_bytes_ + size + row_bytes_ - 1) / row_bytes_;
    std::string rows(count * row_bytes_, '\0');
    GG_RETURN_IF_ERROR(CopyRows(offset / row_bytes_, rows, /*to_array=*/false));
    return rows;
  }

  absl::Status CopyRows(uint64_t first, std::string& rows, bool to_array) {
    for (uint64_t done = 0, count = rows.size() / row_bytes_; done < count;) {
      CUDA_MEMCPY3D copy{};
      const uint64_t y = (first + done) % rows_;
      copy.WidthInBytes = copy.srcPitch = copy.dstPitch = row_bytes_;
      copy.Height = copy.srcHeight = copy.dstHeight = std::min(count - done, rows_ - y);
      copy.Depth = 1;
      copy.srcHost = copy.dstHost = &rows[done * row_bytes_];
      copy.srcArray = copy.dstArray = array_.get();
      copy.srcMemoryType = to_array ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY;
      copy.dstMemoryType = to_array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
      (to_array ? copy.dstY : copy.srcY) = y;
      (to_array ? copy.dstZ : copy.srcZ) = (first + done) / rows_;
      GG_CU_OR_RETURN(cuMemcpy3D, &copy);
      done += copy.Height;
    }
    return absl::OkStatus();
  }

  Owned<CUarray, &DriverApi::cuArrayDestroy> array_;
  uint64_t row_bytes_;
  uint64_t rows_;
};

}  // namespace

std::unique_ptr<DeviceMemory> MemoryAt(native::Handle address, std::shared_ptr<void> owner) {
  return std::make_unique<LinearMemory>(address, std::move(owner));
}

absl::StatusOr<std::unique_ptr<DeviceMemory>> AllocateMemory(const v1::SnapshotBuffer& buffer) {
  if (buffer.memory() == v1::MEMORY_KIND_ARRAY) return ArrayMemory::Allocate(buffer);
  if (buffer.memory() == v1::MEMORY_KIND_HOST) return PinnedMemory::Allocate(buffer.size_bytes());
  return LinearMemory::Allocate(buffer.size_bytes());
}

}  // namespace gpugraph::cuda
