#include "core/device/cpu/operations.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/device/builtin_kernels.h"

namespace gpugraph::cpu {
namespace {

// A kernel runs as a grid of one thread.
class OnlyThread {
 public:
  static uint64_t index() { return 0; }
  static uint64_t count() { return 1; }
  static uint64_t block() { return 0; }
  static uint64_t blocks() { return 1; }
  static bool first_block() { return true; }
  static uint32_t rank() { return 0; }
  static uint32_t size() { return 1; }
  static void Sync() {}

  template <typename T>
  static T* Lanes() {
    thread_local T lanes[builtin::kLanes];
    return lanes;
  }

  static void SetCondition(uint64_t condition, uint32_t value) {
    native::FromHandle<std::atomic<uint32_t>*>(condition)->store(value);
  }

  static void Sleep(uint64_t microseconds) {
    // The scheduler is too coarse for the last stretch.
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
    std::this_thread::sleep_until(end - std::chrono::microseconds(200));
    while (std::chrono::steady_clock::now() < end) continue;
  }
};

using KernelFunction = void (*)(const builtin::Call&, OnlyThread&);

void RunKernel(const native::Kernel& kernel) {
  const native::Arguments& words = kernel.arguments;
  OnlyThread thread;
  native::FromHandle<KernelFunction>(kernel.function)(
      {{words.Word(0), words.Word(1), words.Word(2)}, words.Word(3), words.Word(4)}, thread);
}

char* RowOf(const native::CopySide& side, uint64_t row, uint64_t slice) {
  const auto [x, y, z] = side.position;
  return native::FromHandle<char*>(side.base) + ((z + slice) * side.height + y + row) * side.pitch +
         x;
}

void RunCopy(const native::Copy& copy) {
  const auto [width, height, depth] = copy.extent;
  for (uint64_t slice = 0; slice < depth; ++slice) {
    for (uint64_t row = 0; row < height; ++row) {
      std::memcpy(RowOf(copy.destination, row, slice), RowOf(copy.source, row, slice), width);
    }
  }
}

template <typename Pattern>
void FillRows(const native::Memset& set) {
  for (uint64_t row = 0; row < set.height; ++row) {
    std::fill_n(native::FromHandle<Pattern*>(set.address + row * set.pitch), set.width,
                static_cast<Pattern>(set.value));
  }
}

void RunMemset(const native::Memset& set) {
  if (set.disabled) return;
  if (set.element_size == 1) FillRows<uint8_t>(set);
  if (set.element_size == 2) FillRows<uint16_t>(set);
  if (set.element_size == 4) FillRows<uint32_t>(set);
}

thread_local sigjmp_buf* running_kernel = nullptr;

void OnInvalidAccess(int signal) {
  if (running_kernel != nullptr) siglongjmp(*running_kernel, 1);
  std::signal(signal, SIG_DFL);
}

}  // namespace

uint64_t NowNanos() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

native::Handle FindKernel(absl::string_view name) {
#define GG_FIND(kernel, Operation) \
  if (name == #kernel) return native::ToHandle(&builtin::Run<builtin::Operation, OnlyThread>);
  GG_BUILTIN_KERNELS(GG_FIND)
#undef GG_FIND
  return 0;
}

void CatchKernelFaults() {
  struct sigaction action{};
  action.sa_handler = OnInvalidAccess;
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, nullptr);
}

bool Perform(const native::Node& node) {
  if (const auto* copy = std::get_if<native::Copy>(&node)) RunCopy(*copy);
  if (const auto* set = std::get_if<native::Memset>(&node)) RunMemset(*set);
  if (const auto* host = std::get_if<native::Host>(&node)) host->function(host->argument);
  // A context runs one launch at a time, so events have nothing to wait for, and graph memory
  // stays mapped for the graph's life.
  if (!std::holds_alternative<native::Kernel>(node)) return true;

  sigjmp_buf escape;
  if (sigsetjmp(escape, 0) != 0) {
    running_kernel = nullptr;
    return false;
  }
  running_kernel = &escape;
  RunKernel(std::get<native::Kernel>(node));
  running_kernel = nullptr;
  return true;
}

}  // namespace gpugraph::cpu
