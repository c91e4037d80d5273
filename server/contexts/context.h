// A context: a worker, all that the daemon holds for it, and a thread that runs its calls in turn.
#pragma once

#include <deque>
#include <memory>

#include "absl/functional/any_invocable.h"
#include "absl/synchronization/mutex.h"
#include "core/base/descriptor.h"
#include "server/contexts/workspace/capsules.h"

namespace gpugraph {

// What only the holder of a context's turn may touch.
struct Workspace {
  Workspace(ContextRecord& record, WorkerProcess& process, LaunchMemory& memory)
      : worker(record, process),
        resources(record, worker),
        snapshotter(record, worker),
        graphs(record, worker, resources, snapshotter),
        launcher(record, worker, graphs, snapshotter, memory),
        capsules(record, worker, resources, graphs, launcher) {}

  WorkerLink worker;
  Resources resources;
  Snapshotter snapshotter;
  Graphs graphs;
  Launcher launcher;
  Capsules capsules;
};

struct WorkerOptions {
  bool expose_addresses = false;
  bool measure_accesses = false;
};

// A worker's first call, but for its device.
internal::WorkerRequest OpenRequest(WorkerOptions options, const Limits& limits);

// Thread-safe, and no call blocks. Each Done is called exactly once, on any thread.
class Context {
 public:
  using Work = absl::AnyInvocable<absl::Status(Workspace&)>;
  using IsCancelled = absl::AnyInvocable<bool() const>;
  enum class Lease : uint8_t { kRenew, kKeep };

  static absl::StatusOr<std::shared_ptr<Context>> Create(
      std::string name, v1::Device device, absl::Duration lease, DeviceTally& tally,
      const Limits& limits, std::unique_ptr<WorkerProcess> spare = nullptr);

  ContextRecord& record() { return record_; }
  const ContextRecord& record() const { return record_; }

  // The context's whole life, on a thread of its own. It calls `ended` before it waits for the
  // worker to be gone, and returns after.
  void Live(WorkerOptions options, Done started, absl::FunctionRef<void()> ended);

  // Runs `work` after all that was submitted before, unless the context ends first.
  void Submit(Lease lease, Work work, Done done);
  // `launch` and `result` must last until `done`.
  void Launch(const v1::Launch& launch, v1::LaunchResult& result, IsCancelled is_cancelled,
              Done done);
  void GetLaunch(const std::string& request_id, v1::LaunchResult& result, Done done);

  // Makes the thread look at the lease and at waiting readers.
  void Wake();
  // Kills the worker, even during a launch.
  void End(v1::ContextState state, absl::string_view message);
  // Each runs once the worker is gone, and after those that came before it have returned.
  void WhenGone(absl::AnyInvocable<void()> gone);

 private:
  struct Job {
    Lease lease = Lease::kKeep;
    Work work;
    Done done;
  };

  Context(std::string name, v1::Device device, absl::Duration lease, DeviceTally& tally,
          const Limits& limits, std::unique_ptr<WorkerProcess> process);

  absl::Status Open(WorkerOptions options);
  void Serve();
  void Sleep(SteadyClock::time_point until);
  void Dismantle();
  // Null if there are no more.
  absl::AnyInvocable<void()> NextWhenGone();

  bool BorrowTurn();
  // The thread runs `rest`, if there is one, before anything else.
  void ReturnTurn(std::optional<Job> rest = std::nullopt);
  bool LaunchHere(const v1::Launch& launch, v1::LaunchResult& result, Done& done);
  std::optional<absl::Status> Replay(const v1::Launch& launch, v1::LaunchResult& result) const;

  ContextRecord record_;
  LaunchMemory launches_;
  std::unique_ptr<Workspace> workspace_;

  absl::Mutex mutex_;
  // Null once the worker is gone. The turn's holder may use them without the lock.
  std::unique_ptr<WorkerProcess> process_;
  Descriptor wake_;
  std::deque<Job> queue_ ABSL_GUARDED_BY(mutex_);
  std::optional<Job> rest_ ABSL_GUARDED_BY(mutex_);
  // The thread has the turn except while it sleeps, when a launch may borrow it.
  bool asleep_ ABSL_GUARDED_BY(mutex_) = false;
  bool borrowed_ ABSL_GUARDED_BY(mutex_) = false;
  std::deque<absl::AnyInvocable<void()>> when_gone_ ABSL_GUARDED_BY(mutex_);
  bool gone_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace gpugraph
