// The code of the built-in kernels, compiled for the GPU and for the cpu device from this one
// source. Both give the same bits: reductions add in a fixed order, and the build turns contraction
// off.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/base/small_float.h"
#include "core/device/survey_kernel.h"

// Calls X(name, Operation) for each built-in kernel. No node may name the last three.
#define GG_BUILTIN_KERNELS(X)     \
  X(fill, Fill)                   \
  X(iota, Iota)                   \
  X(scale, Scale)                 \
  X(increment, Increment)         \
  X(axpy, Axpy)                   \
  X(add, Add)                     \
  X(sum, Sum)                     \
  X(max_diff, MaxDiff)            \
  X(smooth, Smooth)               \
  X(set_condition, SetCondition)  \
  X(set_if_less, SetIfLess)       \
  X(set_if_greater, SetIfGreater) \
  X(sleep, Sleep)                 \
  X(fault, Fault)                 \
  X(enter_loop, EnterLoop)        \
  X(end_pass, EndPass)            \
  X(survey, Survey)

namespace gpugraph::builtin {

inline constexpr int kWords = 3;
inline constexpr uint32_t kLanes = 1024;

// Every kernel takes the same five parameters: a word for each argument, a count and a type.
struct Call {
  uint64_t words[kWords];
  uint64_t count;
  uint64_t type;  // a v1::DataType

  template <typename T>
  GG_KERNEL_CODE T* Buffer(int index) const {
    return reinterpret_cast<T*>(words[index]);
  }
  template <typename T>
  GG_KERNEL_CODE T Value(int index) const {
    T value;
    memcpy(&value, &words[index], sizeof(T));
    return value;
  }
};

// Integers wrap, so their arithmetic is done unsigned.
template <typename T>
using Number = std::conditional_t<std::is_integral_v<T>, uint64_t, decltype(T{} + 0.0F)>;
template <typename T>
using Total = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;

// A `Thread` is where a kernel runs. It has index() and count() in the grid, block(), blocks() and
// first_block(), rank() and size() in its block, Sync(), Lanes<T>() of shared memory,
// SetCondition() and Sleep().

template <typename Operation>
struct EachElement {
  template <typename T, typename Thread>
  GG_KERNEL_CODE static void Run(const Call& call, Thread& thread) {
    for (uint64_t i = thread.index(); i < call.count; i += thread.count()) {
      Operation::template At<T>(call, i);
    }
  }
};

template <typename Operation, int kOut>
struct Reduction {
  template <typename T, typename Thread>
  GG_KERNEL_CODE static void Run(const Call& call, Thread& thread) {
    if (!thread.first_block()) return;
    Total<T>* lanes = thread.template Lanes<Total<T>>();
    for (uint32_t lane = thread.rank(); lane < kLanes; lane += thread.size()) {
      Total<T> total = 0;
      for (uint64_t i = lane; i < call.count; i += kLanes) {
        total = Operation::Combine(total, Operation::template At<T>(call, i));
      }
      lanes[lane] = total;
    }
    for (uint32_t half = kLanes / 2; half > 0; half /= 2) {
      thread.Sync();
      for (uint32_t lane = thread.rank(); lane < half; lane += thread.size()) {
        lanes[lane] = Operation::Combine(lanes[lane], lanes[lane + half]);
      }
    }
    if (thread.rank() == 0) *call.Buffer<T>(kOut) = static_cast<T>(lanes[0]);
  }
};

template <typename Operation, int kCondition>
struct Decision {
  template <typename T, typename Thread>
  GG_KERNEL_CODE static void Run(const Call& call, Thread& thread) {
    if (thread.index() != 0) return;
    thread.SetCondition(call.words[kCondition], Operation::Decide(*call.Buffer<T>(0), call));
  }
};

struct Fill : EachElement<Fill> {
  template <typename T>
  GG_KERNEL_CODE static void At(const Call& call, uint64_t i) {
    call.Buffer<T>(1)[i] = call.Value<T>(0);
  }
};

struct Iota : EachElement<Iota> {
  template <typename T>
  GG_KERNEL_CODE static void At(const Call& call, uint64_t i) {
    call.Buffer<T>(0)[i] = static_cast<T>(i);
  }
};

struct Scale : EachElement<Scale> {
  template <typename T>
  GG_KERNEL_CODE static void At(const Call& call, uint64_t i) {
    T& x = call.Buffer<T>(1)[i];
    x = static_cast<T>(static_cast<Number<T>>(x) * call.Value<T>(0));
  }
};

struct Increment : EachElement<Increment> {
  template <typename T>
  GG_KERNEL_CODE static void At(const Call& call, uint64_t i) {
    T& x = call.Buffer<T>(0)[i];
    x = static_cast<T>(static_cast<Number<T>>(x) + 1);
  }
};

struct Axpy : EachElement<Axpy> {
  template <typename T>
  GG_KERNEL_CODE static void At(const Call& call, uint64_t i) {
    T& y = call.Buffer<T>(2)[i];
    y = static_cast<T>(y + static_cast<Number<T>>(call.Value<T>(0)) * call.Buffer<T>(1)[i]);
  }
};

struct Add : EachElement<Add> {
  template <typename T>
  GG_KERNEL_CODE static void At(const Call& call, uint64_t i) {
    call.Buffer<T>(2)[i] =
        static_cast<T>(static_cast<Number<T>>(call.Buffer<T>(0)[i]) + call.Buffer<T>(1)[i]);
  }
};

struct Smooth : EachElement<Smooth> {
  template <typename T>
  GG_KERNEL_CODE static void At(const Call& call, uint64_t i) {
    const T* x = call.Buffer<T>(0);
    T& out = call.Buffer<T>(1)[i];
    if (i == 0 || i + 1 == call.count) {
      out = x[i];
    } else if constexpr (!std::is_integral_v<T>) {
      out = static_cast<T>((x[i - 1] + x[i + 1]) / 2);
    } else {  // rounded down, without overflow
      out = static_cast<T>((x[i - 1] & x[i + 1]) + ((x[i - 1] ^ x[i + 1]) >> 1));
    }
  }
};

struct Sum : Reduction<Sum, 1> {
  template <typename T>
  GG_KERNEL_CODE static Total<T> At(const Call& call, uint64_t i) {
    return static_cast<Total<T>>(call.Buffer<T>(0)[i]);
  }
  template <typename T>
  GG_KERNEL_CODE static T Combine(T a, T b) {
    return a + b;
  }
};

struct MaxDiff : Reduction<MaxDiff, 2> {
  template <typename T>
  GG_KERNEL_CODE static Total<T> At(const Call& call, uint64_t i) {
    const T x = call.Buffer<T>(0)[i];
    const T y = call.Buffer<T>(1)[i];
    return x > y ? static_cast<Total<T>>(x) - y : static_cast<Total<T>>(y) - x;
  }
  // A NaN wins, so that a solver that has diverged does not look converged.
  template <typename T>
  GG_KERNEL_CODE static T Combine(T a, T b) {
    return a > b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
  }
};

struct SetCondition : Decision<SetCondition, 1> {
  // What no u32 holds counts as true, and picks no case.
  template <typename T>
  GG_KERNEL_CODE static uint32_t Decide(T x, const Call& /*call*/) {
    const auto value = static_cast<double>(x);
    return value > -1 && value < 4294967296.0 ? static_cast<uint32_t>(value) : ~uint32_t{0};
  }
};

struct SetIfLess : Decision<SetIfLess, 2> {
  template <typename T>
  GG_KERNEL_CODE static uint32_t Decide(T x, const Call& call) {
    return x < call.Value<T>(1) ? 1 : 0;
  }
};

struct SetIfGreater : Decision<SetIfGreater, 2> {
  template <typename T>
  GG_KERNEL_CODE static uint32_t Decide(T x, const Call& call) {
    return x > call.Value<T>(1) ? 1 : 0;
  }
};

struct Sleep {
  template <typename T, typename Thread>
  GG_KERNEL_CODE static void Run(const Call& call, Thread& thread) {
    thread.Sleep(call.words[0]);
  }
};

struct Fault {
  // It has no arguments, so its first word is 0, which the compiler cannot know.
  template <typename T, typename Thread>
  GG_KERNEL_CODE static void Run(const Call& call, Thread& /*thread*/) {
    *reinterpret_cast<volatile uint32_t*>(call.words[0] + 64) = 1;
  }
};

// In device memory, as reading the host's takes as long as a small kernel. The guards keep no
// clock, so a launch leaves the same bytes each time.
struct LoopState {
  // The host sets this during a launch, and clears it all afterwards.
  uint64_t stop;
  uint64_t passes;
  // The most that it made in any earlier turn.
  uint64_t usual_passes;
};

// In host memory. The host clears it before a launch.
struct LoopNews {
  uint64_t passes;
  uint64_t reached_bound;
  // As of when it first stopped.
  uint64_t stopped_passes;
  uint64_t usual_passes;
};

// Both take a LoopState, a LoopNews and the condition, and the bound as their count.
struct EnterLoop {
  template <typename T, typename Thread>
  GG_KERNEL_CODE static void Run(const Call& call, Thread& /*thread*/) {
    LoopState& state = *call.Buffer<LoopState>(0);
    if (state.passes > state.usual_passes) state.usual_passes = state.passes;
    state.passes = 0;
  }
};

struct EndPass {
  template <typename T, typename Thread>
  GG_KERNEL_CODE static void Run(const Call& call, Thread& thread) {
    LoopState& state = *call.Buffer<LoopState>(0);
    volatile LoopNews& news = *call.Buffer<LoopNews>(1);
    news.passes = ++state.passes;
    if (state.passes == call.count) {
      news.reached_bound = 1;
      return thread.SetCondition(call.words[2], 0);
    }
    if (*static_cast<volatile uint64_t*>(&state.stop) == 0) return;
    if (news.stopped_passes == 0) {
      news.stopped_passes = state.passes;
      news.usual_passes = state.usual_passes;
    }
    thread.SetCondition(call.words[2], 0);
  }
};

// The cases are the numbers of v1::DataType, whose header nvcc is spared.
template <typename Operation, typename Thread>
GG_KERNEL_CODE void Run(const Call& call, Thread& thread) {
  // clang-format off
  switch (call.type) {
    case 1: return Operation::template Run<float>(call, thread);
    case 2: return Operation::template Run<double>(call, thread);
    case 3: return Operation::template Run<int32_t>(call, thread);
    case 4: return Operation::template Run<uint32_t>(call, thread);
    case 5: return Operation::template Run<int64_t>(call, thread);
    case 7: return Operation::template Run<uint64_t>(call, thread);
    case 8: return Operation::template Run<int8_t>(call, thread);
    case 9: return Operation::template Run<int16_t>(call, thread);
    case 10: return Operation::template Run<uint16_t>(call, thread);
    case 11: return Operation::template Run<Float16>(call, thread);
    case 12: return Operation::template Run<BFloat16>(call, thread);
    default: return Operation::template Run<uint8_t>(call, thread);
  }
  // clang-format on
}

}  // namespace gpugraph::builtin
