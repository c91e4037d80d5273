// A daemon's contexts by name, the latest that ended among them.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/synchronization/mutex.h"
#include "server/contexts/context.h"
#include "server/contexts/devices.h"

namespace gpugraph {

// Thread-safe. Names are resource names.
class Registry {
 public:
  struct Options {
    bool expose_addresses = false;
    // Told when a context is ready, and when its worker is gone.
    std::function<void(const v1::Context&)> observer = [](const v1::Context& /*context*/) {};
  };
  struct FoundGraph {
    std::shared_ptr<Context> context;
    std::shared_ptr<GraphRecord> graph;
  };
  using Created = absl::AnyInvocable<void(absl::StatusOr<std::shared_ptr<Context>>)>;

  explicit Registry(Options options) : options_(std::move(options)) {}
  ~Registry() { Close(); }

  Devices& devices() { return devices_; }

  // It blocks as Devices does. A new context takes the place of an ended one of the same name.
  void Create(const v1::CreateContextRequest& request, Created created);
  void Delete(const v1::DeleteContextRequest& request, Done done);
  // Ends every context, takes no more, and waits until all workers are gone.
  void Close();

  absl::StatusOr<std::shared_ptr<Context>> Find(absl::string_view name) const;
  // The context of a buffer, module or graph.
  absl::StatusOr<std::shared_ptr<Context>> FindOwner(absl::string_view name,
                                                     absl::string_view collection) const;
  // It also takes the last part of a name. Live graphs come before post-mortems, and of those the
  // latest.
  absl::StatusOr<FoundGraph> FindGraph(absl::string_view name) const;
  // These are in order of name.
  std::vector<std::shared_ptr<Context>> List() const;
  std::vector<v1::Graph> ListGraphs(const std::string& parent = "",
                                    const v1::GraphFilter& filter = {}) const;
  // Refuses a parent for ListGraphs that does not exist.
  absl::Status CheckParent(const std::string& parent) const;

 private:
  absl::StatusOr<std::shared_ptr<Context>> Admit(const v1::CreateContextRequest& request);
  void Retire(const std::shared_ptr<Context>& context);
  void Forget(const Context& context) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<FoundGraph> FindGraphById(absl::string_view id) const;

  const Options options_;
  Devices devices_;

  mutable absl::Mutex mutex_;
  absl::btree_map<std::string, std::shared_ptr<Context>> contexts_ ABSL_GUARDED_BY(mutex_);
  // Oldest first.
  std::deque<const Context*> post_mortems_ ABSL_GUARDED_BY(mutex_);
  size_t threads_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace gpugraph
