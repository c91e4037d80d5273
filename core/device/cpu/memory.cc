#include "core/device/cpu/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace gpugraph::cpu {

uint64_t HostMemoryBytes() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

absl::StatusOr<std::unique_ptr<Memory>> Memory::Allocate(uint64_t size) {
  // The kernel may promise more than it has, and kill the worker when the pages are touched.
  void* bytes = size > HostMemoryBytes() ? MAP_FAILED
                                         : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bytes == MAP_FAILED) {
    return absl::ResourceExhaustedError(
        absl::StrCat("The cpu device has no room for ", ByteSize(size), "."));
  }
  return std::unique_ptr<Memory>(new Memory(static_cast<char*>(bytes), size));
}

Memory::~Memory() { munmap(bytes_, size_); }

absl::Status Memory::Write(uint64_t offset, absl::string_view data) {
  data.copy(bytes_ + offset, data.size());
  return absl::OkStatus();
}

absl::Status Memory::Read(uint64_t offset, absl::Span<char> data) {
  std::memcpy(data.data(), bytes_ + offset, data.size());
  return absl::OkStatus();
}

}  // namespace gpugraph::cpu
