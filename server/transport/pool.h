// Threads for work that would hold up gRPC's own, which must never block.
#pragma once

#include <deque>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/synchronization/mutex.h"

namespace gpugraph {

class Pool {
 public:
  explicit Pool(int threads) {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Serve(); });
  }

  // Finishes what was posted.
  ~Pool() {
    for (size_t i = 0; i < threads_.size(); ++i) Post(nullptr);
    for (std::thread& thread : threads_) thread.join();
  }

  void Post(absl::AnyInvocable<void()> task) {
    const absl::MutexLock lock(&mutex_);
    tasks_.push_back(std::move(task));
  }

 private:
  bool HasTask() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return !tasks_.empty(); }

  void Serve() {
    while (true) {
      mutex_.LockWhen(absl::Condition(this, &Pool::HasTask));
      absl::AnyInvocable<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      mutex_.Unlock();
      if (task == nullptr) return;
      task();
    }
  }

  absl::Mutex mutex_;
  std::deque<absl::AnyInvocable<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::thread> threads_;
};

}  // namespace gpugraph
