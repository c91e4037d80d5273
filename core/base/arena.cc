#include "core/base/arena.h"

#include <sys/mman.h>

#include <cstdlib>

namespace gpugraph {
namespace {

// One huge page. Blocks of this size are mapped, since malloc would fault each in 512 times, and
// would not give it back to the host afterwards.
constexpr size_t kFullBlockBytes = 2 << 20;

void* AllocateBlock(size_t size) {
  if (size < kFullBlockBytes) return ::operator new(size);
  void* block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) std::abort();
  madvise(block, size, MADV_HUGEPAGE);
  return block;
}

void FreeBlock(void* block, size_t size) {
  if (size < kFullBlockBytes) return ::operator delete(block);
  munmap(block, size);
}

}  // namespace

std::shared_ptr<google::protobuf::Arena> NewArena() {
  google::protobuf::ArenaOptions options;
  options.start_block_size = 1 << 10;
  options.max_block_size = kFullBlockBytes;
  options.block_alloc = AllocateBlock;
  options.block_dealloc = FreeBlock;
  return std::make_shared<google::protobuf::Arena>(options);
}

}  // namespace gpugraph
