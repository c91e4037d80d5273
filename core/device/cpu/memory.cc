#include "core/device/cpu/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "absl/strings/str_cat.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/page_runs.h"

namespace gpugraph::cpu {

uint64_t HostMemoryBytes() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

absl::StatusOr<std::shared_ptr<void>> Memory::Map(uint64_t address, uint64_t size) {
  // The kernel may promise more than it has, and kill the worker when the pages are touched.
  void* bytes = size > HostMemoryBytes()
                    ? MAP_FAILED
                    : mmap(native::FromHandle<void*>(address), size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bytes == MAP_FAILED) {
    return absl::ResourceExhaustedError(
        absl::StrCat("The cpu device has no room for ", ByteSize(size), "."));
  }
  return std::shared_ptr<void>(bytes, [size](void* mapped) { munmap(mapped, size); });
}

absl::StatusOr<std::unique_ptr<Memory>> Memory::Allocate(uint64_t size) {
  GG_ASSIGN_OR_RETURN(const std::shared_ptr<void> pages, Map(0, size));
  return std::unique_ptr<Memory>(new Memory(static_cast<char*>(pages.get()), size, pages));
}

absl::StatusOr<SharedMemories> Memory::AllocateAt(absl::Span<const ByteRange> ranges) {
  const auto all = std::make_shared<std::vector<std::shared_ptr<void>>>();
  for (const ByteRange& run : PageRuns(ranges, sysconf(_SC_PAGESIZE))) {
    GG_ASSIGN_OR_RETURN(all->emplace_back(), Map(run.begin, run.end - run.begin));
    if (native::ToHandle(all->back().get()) != run.begin) return absl::AlreadyExistsError("");
  }
  SharedMemories memories;
  for (const auto& [begin, end] : ranges) {
    memories.emplace_back(new Memory(native::FromHandle<char*>(begin), end - begin, all));
  }
  return memories;
}

absl::Status Memory::Write(uint64_t offset, absl::string_view data) {
  data.copy(bytes_ + offset, data.size());
  return absl::OkStatus();
}

absl::Status Memory::Read(uint64_t offset, absl::Span<char> data) {
  std::memcpy(data.data(), bytes_ + offset, data.size());
  return absl::OkStatus();
}

}  // namespace gpugraph::cpu
