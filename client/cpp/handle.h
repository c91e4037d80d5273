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

// A request about a resource: its name, and the uid that it must have.
template <typename Request>
Request Named(const std::string& name, const std::string& uid) {
  auto request = Named<Request>(name);
  request.set_uid(uid);
  return request;
}

template <typename Request>
Request Within(const std::string& context, const std::string& uid) {
  auto request = Within<Request>(context);
  request.set_parent_uid(uid);
  return request;
}

// What the handles of one context share.
class Session {
 public:
  explicit Session(std::shared_ptr<const Connection> connection)
      : connection_(std::move(connection)) {}

  const Connection& connection() const { return *connection_; }

  absl::Status Delete(ResourceKind kind, const std::string& name, const std::string& uid = "");
  // As Delete, for a destructor. What a graph still uses is deleted after that graph.
  void Drop(ResourceKind kind, const std::string& name, const std::string& uid = "");
  void NoteContextDeleted();

 private:
  struct Thing {
    ResourceKind kind;
    std::string name;
    std::string uid;
  };

  absl::Status SendDelete(ResourceKind kind, const std::string& name, const std::string& uid) const;

  std::shared_ptr<const Connection> connection_;
  absl::Mutex mutex_;
  // From then on its handles delete nothing, which matters with a daemon that has no uids.
  bool context_deleted_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<Thing> still_used_ ABSL_GUARDED_BY(mutex_);
};

// The base of Context, Buffer, Module and Graph. An owning handle deletes its thing when it is
// destroyed. A handle that was moved from may only be destroyed or assigned to.
class Handle {
 public:
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  // The resource name, such as "contexts/demo/buffers/x".
  const std::string& name() const { return name_; }
  // Each call carries it, and so fails with NOT_FOUND once another thing has taken the name. Empty
  // with a daemon that has no uids.
  const std::string& uid() const { return uid_; }
  // The short name, such as "x", which nodes use.
  std::string id() const;

  // Leaves the thing on the server. The handle stays usable.
  void Release() { owned_ = false; }
  // Deletes it now, owned or not, and says how that went. A context ends even during a launch.
  absl::Status Delete();

 protected:
  Handle(std::shared_ptr<Session> session, ResourceKind kind, std::string name, Ownership ownership,
         std::string uid = "")
      : session_(std::move(session)),
        kind_(kind),
        name_(std::move(name)),
        uid_(std::move(uid)),
        owned_(ownership == Ownership::kOwned) {}
  Handle(Handle&& other) noexcept = default;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle() { Drop(); }

  const std::shared_ptr<Session>& session() const { return session_; }
  const Connection& connection() const { return session_->connection(); }

 private:
  friend class Capsule;

  void Drop();

  std::shared_ptr<Session> session_;
  ResourceKind kind_;
  std::string name_;
  std::string uid_;
  bool owned_;
};

}  // namespace gpugraph::client
