// Linked into every program of the preset tsan. The distribution's Abseil and gRPC were built
// without ThreadSanitizer, which therefore sees neither locks nor completion queues. These take
// their place: each tells the sanitizer, and calls the real one.
#include <dlfcn.h>
#include <grpc/grpc.h>
#include <sanitizer/tsan_interface.h>

#include <string>
#include <utility>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "absl/time/clock.h"

namespace {

#define GG_REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))
#define GG_TEXT(word) GG_TEXT_INNER(word)
#define GG_TEXT_INNER(word) #word

// `member` is the end of its mangled name.
template <typename Result = void, typename... Arguments>
auto Real(const char* member) {
  const std::string version = GG_TEXT(ABSL_OPTION_INLINE_NAMESPACE_NAME);
  const std::string symbol = "_ZN4absl" + std::to_string(version.size()) + version + member;
  return reinterpret_cast<Result (*)(const void*, Arguments...)>(dlsym(RTLD_NEXT, symbol.c_str()));
}

// Around a call that gives a mutex up and takes it again.
struct Handover {
  explicit Handover(void* given) : mutex(given) { __tsan_release(mutex); }
  ~Handover() { __tsan_acquire(mutex); }

  void* mutex;
};

// Abseil evaluates a waiter's condition on whichever thread unlocks.
struct GuardedCondition {
  bool operator()() const {
    __tsan_acquire(mutex);
    const bool holds = condition.Eval();
    __tsan_release(mutex);
    return holds;
  }

  void* mutex;
  const absl::Condition& condition;
};

}  // namespace

extern "C" {

const char* __tsan_default_options() { return "halt_on_error=1"; }

const char* __tsan_default_suppressions() {
  // What libraries without the sanitizer do among themselves cannot be judged.
  return "called_from_lib:libgrpc.so\n"
         "called_from_lib:libgrpc++.so\n"
         "called_from_lib:libgpr.so\n"
         "called_from_lib:libcrypto.so\n"
         "called_from_lib:libssl.so\n"
         "called_from_lib:libupb.so\n"
         "called_from_lib:libabsl_cord.so\n"
         "called_from_lib:libabsl_graphcycles_internal.so\n"
         "called_from_lib:libabsl_random_internal_pool_urbg.so\n"
         "called_from_lib:libabsl_status.so\n"
         "called_from_lib:libabsl_strings.so\n"
         "called_from_lib:libabsl_synchronization.so\n"
         "called_from_lib:libabsl_time.so\n"
         "called_from_lib:libabsl_time_zone.so\n"
         "race:libfontconfig.so\n"
         // It guards its own statics, inline, where the sanitizer does not see it.
         "race:google::protobuf::DescriptorPool::DescriptorPool\n"
         // A status is counted up here, and down inside Abseil.
         "race:absl::*Status::Unref\n"
         // They look at descriptors that another thread may be closing, and go by the inode.
         "race:gpugraph::Connections::Socket::\n"
         "race:gpugraph::Connections::BytesOfNonWriter\n"
         "race:grpc::internal::CallOpClientRecvStatus::FinishOp\n"
         // gRPC shuts down in the background, and may not have joined its threads by the exit.
         "thread:grpc_core::Thread::Thread\n"
         // The cpu device's nodes: some tests run a graph with a race, or read a hung one's trail.
         "race:gpugraph::cpu::Perform\n";
}

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  static const auto real = GG_REAL(grpc_call_start_batch);
  __tsan_release(tag);
  return real(call, ops, nops, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  static const auto real = GG_REAL(grpc_completion_queue_next);
  const grpc_event event = real(cq, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}
}

namespace absl {

void Mutex::Lock() {
  static const auto real = Real("5Mutex4LockEv");
  real(this);
  __tsan_acquire(this);
}

void Mutex::ReaderLock() {
  static const auto real = Real("5Mutex10ReaderLockEv");
  real(this);
  __tsan_acquire(this);
}

bool Mutex::TryLock() {
  static const auto real = Real<bool>("5Mutex7TryLockEv");
  const bool locked = real(this);
  if (locked) __tsan_acquire(this);
  return locked;
}

void Mutex::Unlock() {
  static const auto real = Real("5Mutex6UnlockEv");
  __tsan_release(this);
  real(this);
}

void Mutex::ReaderUnlock() {
  static const auto real = Real("5Mutex12ReaderUnlockEv");
  __tsan_release(this);
  real(this);
}

void ReleasableMutexLock::Release() { std::exchange(mu_, nullptr)->Unlock(); }

bool Mutex::AwaitWithDeadline(const Condition& condition, Time deadline) {
  static const auto real =
      Real<bool, const Condition&, Time>("5Mutex17AwaitWithDeadlineERKNS0_9ConditionENS0_4TimeE");
  const GuardedCondition guarded{this, condition};
  const Handover handover(this);
  return real(this, Condition(&guarded), deadline);
}

bool Mutex::AwaitWithTimeout(const Condition& condition, Duration timeout) {
  return AwaitWithDeadline(condition, Now() + timeout);
}

void Mutex::Await(const Condition& condition) { AwaitWithDeadline(condition, InfiniteFuture()); }

void Mutex::LockWhen(const Condition& condition) {
  Lock();
  Await(condition);
}

bool CondVar::WaitWithDeadline(Mutex* mutex, Time deadline) {
  static const auto real =
      Real<bool, Mutex*, Time>("7CondVar16WaitWithDeadlineEPNS0_5MutexENS0_4TimeE");
  const Handover handover(mutex);
  return real(this, mutex, deadline);
}

bool CondVar::WaitWithTimeout(Mutex* mutex, Duration timeout) {
  return WaitWithDeadline(mutex, Now() + timeout);
}

void CondVar::Wait(Mutex* mutex) { WaitWithDeadline(mutex, InfiniteFuture()); }

void Notification::Notify() {
  const MutexLock lock(&mutex_);
  notified_yet_ = true;
}

bool Notification::WaitForNotificationWithTimeout(Duration timeout) const {
  const MutexLock lock(&mutex_);
  return mutex_.AwaitWithTimeout(Condition(this, &Notification::HasBeenNotified), timeout);
}

void Notification::WaitForNotification() const {
  WaitForNotificationWithTimeout(InfiniteDuration());
}

}  // namespace absl
