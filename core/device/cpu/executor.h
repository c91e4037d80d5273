// Runs a graph's nodes on threads, each as soon as its dependencies are done.
#pragma once

#include <deque>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/device/device.h"

namespace gpugraph::cpu {

struct Node;

struct Body {
  Node* container = nullptr;
  std::vector<Node*> nodes;
  size_t unfinished = 0;
};

struct Node {
  native::Node parameters;
  Body* body = nullptr;
  std::vector<native::Dependency> dependencies;
  std::vector<Node*> dependents;
  bool enabled = true;
  size_t waiting_for = 0;
};

class Executor {
 public:
  ~Executor();

  // Returns false if a kernel faulted. If `runs` is not null, it gets the times of the nodes, up to
  // one more than kMaxTimedRuns.
  bool Run(Body& top_level, std::vector<DeviceRun>* runs);

 private:
  void Help();
  void RunReadyNode() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Start(Body& body) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Finish(Node& node) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void FinishBody(Body& body) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  absl::CondVar work_;
  absl::CondVar progress_;
  std::deque<Node*> ready_ ABSL_GUARDED_BY(mutex_);
  std::vector<DeviceRun>* runs_ ABSL_GUARDED_BY(mutex_) = nullptr;
  bool done_ ABSL_GUARDED_BY(mutex_) = false;
  bool faulted_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  // Started when two nodes are first ready at once.
  std::vector<std::thread> helpers_;
};

}  // namespace gpugraph::cpu
