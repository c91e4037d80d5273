// Ownership of things on the server, in such a way that handles may be destroyed in any order.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "core/remote/connection.h"

namespace gpugraph::client {

enum class Ownership : uint8_t { kOwned, kBorrowed };
enum class ResourceKind : uint8_t { kContext, kBuffer, kModule, kGraph };

// What the handles of one context share.
class Session {
 public:
  explicit Session(std::shared_ptr<const Connection> connection)
      : connection_(std::move(connection)) {}

  const Connection& connection() const { return *connection_; }

  absl::Status Delete(ResourceKind kind, const std::string& name);
  // As Delete, for a destructor. What a graph still uses is deleted after that graph.
  void Drop(ResourceKind kind, const std::string& name);
  void NoteContextDeleted();

 private:
  absl::Status SendDelete(ResourceKind kind, const std::string& name) const;

  std::shared_ptr<const Connection> connection_;
  absl::Mutex mutex_;
  // From then on the context's name may be another's, so its handles must delete nothing.
  bool context_deleted_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::pair<ResourceKind, std::string>> still_used_ ABSL_GUARDED_BY(mutex_);
};

// The base of Context, Buffer, Module and Graph. An owning handle deletes its thing when it is
// destroyed. A handle that was moved from may only be destroyed or assigned to.
class Handle {
 public:
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  // The resource name, such as "contexts/demo/buffers/x".
  const std::string& name() const { return name_; }
  // The short name, such as "x", which nodes use.
  std::string id() const;

  // Leaves the thing on the server. The handle stays usable.
  void Release() { owned_ = false; }
  // Deletes it now, owned or not, and says how that went. A context ends even during a launch.
  absl::Status Delete();

 protected:
  Handle(std::shared_ptr<Session> session, ResourceKind kind, std::string name, Ownership ownership)
      : session_(std::move(session)),
        kind_(kind),
        name_(std::move(name)),
        owned_(ownership == Ownership::kOwned) {}
  Handle(Handle&& other) noexcept = default;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle() { Drop(); }

  const std::shared_ptr<Session>& session() const { return session_; }
  const Connection& connection() const { return session_->connection(); }

 private:
  void Drop();

  std::shared_ptr<Session> session_;
  ResourceKind kind_;
  std::string name_;
  bool owned_;
};

}  // namespace gpugraph::client
