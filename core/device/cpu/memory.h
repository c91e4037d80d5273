// The cpu device's memory.
#pragma once

#include <algorithm>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "core/device/device.h"

namespace gpugraph::cpu {

// A member that counts its owner among the process's device objects.
class Counted {
 public:
  Counted() { ++ProcessObjectCounts().created; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { ++ProcessObjectCounts().released; }
};

uint64_t HostMemoryBytes();

// Zeroed.
class Memory final : public DeviceMemory {
 public:
  static absl::StatusOr<std::unique_ptr<Memory>> Allocate(uint64_t size);
  // As Device::AllocateAt.
  static absl::StatusOr<SharedMemories> AllocateAt(absl::Span<const ByteRange> ranges);

  native::Handle handle() const override { return native::ToHandle(bytes_); }
  uint64_t size() const { return size_; }
  absl::Status Write(uint64_t offset, absl::string_view data) override;
  absl::Status Read(uint64_t offset, absl::Span<char> data) override;

 private:
  Memory(char* bytes, uint64_t size, std::shared_ptr<void> pages)
      : bytes_(bytes), size_(size), pages_(std::move(pages)) {}

  // Anywhere, if `address` is 0.
  static absl::StatusOr<std::shared_ptr<void>> Map(uint64_t address, uint64_t size);

  char* bytes_;
  uint64_t size_;
  std::shared_ptr<void> pages_;
  Counted counted_;
};

// The figures for graph memory. Like CUDA's, a graph's is used from its launch until its instance
// goes or a trim, and reserved until a trim.
class GraphMemoryMeter {
 public:
  const v1::GraphMemory& figures() const { return figures_; }

  void Use(native::Handle graph, uint64_t bytes) {
    if (!users_.try_emplace(graph, bytes).second) return;
    figures_.set_used_bytes(figures_.used_bytes() + bytes);
    figures_.set_reserved_bytes(std::max(figures_.reserved_bytes(), figures_.used_bytes()));
    figures_.set_used_high_bytes(std::max(figures_.used_high_bytes(), figures_.used_bytes()));
    figures_.set_reserved_high_bytes(figures_.used_high_bytes());
  }

  void Release(native::Handle graph) {
    const auto user = users_.extract(graph);
    if (user) figures_.set_used_bytes(figures_.used_bytes() - user.mapped());
  }

  void Trim() {
    users_.clear();
    figures_.clear_used_bytes();
    figures_.clear_reserved_bytes();
  }

 private:
  v1::GraphMemory figures_;
  absl::flat_hash_map<native::Handle, uint64_t> users_;
};

}  // namespace gpugraph::cpu
