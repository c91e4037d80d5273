// A context's buffers and modules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "core/plan/catalog.h"
#include "gpugraph/v1/graph_service.pb.h"
#include "server/contexts/workspace/memory_quota.h"
#include "server/contexts/workspace/worker_link.h"

namespace gpugraph {

// Errors blame fields of the spec that a call is given.
class Resources {
 public:
  // What one graph's spec has added, so that it can be taken back.
  struct Added {
    std::vector<std::string> buffers;
    std::vector<std::string> modules;
  };

  Resources(ContextRecord& record, WorkerLink& worker);

  const Catalog& catalog() const { return catalog_; }
  MemoryQuota& quota() { return quota_; }

  // Each refuses a name that nothing has, or that has passed to another than the uid's holder.
  absl::Status CheckBufferIs(const std::string& id, absl::string_view uid) const;
  absl::Status CheckModuleIs(const std::string& id, absl::string_view uid) const;

  absl::Status CreateBuffer(const v1::BufferSpec& spec, v1::Buffer& created);
  // One of a capsule, which the worker and the quota have already.
  void Adopt(const v1::SnapshotBuffer& region);
  void ListBuffers(const v1::ListBuffersRequest& request, v1::ListBuffersResponse& response) const;
  absl::Status DeleteBuffer(const std::string& id);
  // Refuses bytes that lie past the buffer's end. Returns their number: all that remain if absent.
  absl::StatusOr<uint64_t> CheckRange(const std::string& id, uint64_t offset,
                                      std::optional<uint64_t> size) const;
  absl::Status Write(const std::string& id, uint64_t offset, absl::string_view data);
  // At most kChunkBytes. They last until the next read, or the end of the turn.
  absl::StatusOr<absl::string_view> Read(const std::string& id, uint64_t offset, uint64_t size);

  absl::Status CreateModule(const v1::ModuleSpec& spec, v1::Module& created);
  absl::Status CheckModule(const v1::ModuleSpec& spec, v1::CheckModuleResponse& response);
  void ListModules(const v1::ListModulesRequest& request, v1::ListModulesResponse& response) const;
  // It must exist.
  absl::Status DeleteModule(const std::string& id);

  // Creates what a graph's spec declares and the context does not have yet.
  absl::Status Provide(const v1::GraphSpec& spec, Added& added);
  void TakeBack(const Added& added);

  absl::Status GetUsage(bool trim, v1::Usage& usage);

 private:
  absl::StatusOr<const v1::Buffer*> FindBuffer(const std::string& id) const;
  const v1::Buffer& Register(const v1::SnapshotBuffer& described,
                             const google::protobuf::RepeatedField<uint64_t>& shape);
  absl::Status ProvideBuffer(const v1::BufferSpec& spec, Added& added);
  absl::Status CheckLoadable(const v1::ModuleSpec& spec) const;

  ContextRecord& record_;
  WorkerLink& worker_;
  Catalog catalog_;
  MemoryQuota quota_;
  absl::btree_map<std::string, v1::Buffer> buffers_;
  // Each module's code and options, to tell whether a graph declares the same.
  absl::btree_map<std::string, std::string> module_code_;
};

}  // namespace gpugraph
