// The archive's SQLite file: its table, its version, and the lock on its directory.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/descriptor.h"
#include "gpugraph/v1/resources.pb.h"
#include "server/store/database.h"
#include "server/store/packed.h"

namespace gpugraph::store {

struct NewEntry {
  v1::Graph graph;
  Packed packed;
};

// Not thread-safe. It never writes to a file that is damaged, newer, or another program's.
class ArchiveFile {
 public:
  // With no directory it is in memory. ALREADY_EXISTS if another daemon has the directory.
  static absl::StatusOr<ArchiveFile> Open(const std::filesystem::path& directory);

  absl::StatusOr<std::vector<v1::Graph>> ReadEntries();
  absl::StatusOr<Packed> Read(const std::string& name);
  // Whole or not at all, and on the disk when it returns. `added` may be null.
  absl::Status Change(const std::vector<std::string>& removed, const NewEntry* added);
  // As Change, for a new description of the same snapshot.
  absl::Status Describe(const v1::Graph& graph);

 private:
  ArchiveFile(Descriptor lock, Database database)
      : lock_(std::move(lock)), database_(std::move(database)) {}

  absl::Status Prepare();
  absl::Status Write(absl::FunctionRef<absl::Status()> change);
  absl::Status CheckPages();
  absl::Status NoteDamage(absl::Status status);

  Descriptor lock_;
  Database database_;
  bool pages_checked_ = false;
  absl::Status damage_;
};

}  // namespace gpugraph::store
