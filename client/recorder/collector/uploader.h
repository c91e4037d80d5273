// Sends a recording's graphs to a daemon's archive as they change, and never makes the caller wait.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "client/cpp/client.h"
#include "gpugraph/v1/recording.pb.h"

namespace gpugraph::recorder {

class Uploader {
 public:
  using Connect = std::function<absl::StatusOr<client::Client>()>;
  using Warn = std::function<void(const std::string&)>;

  // Entries are named `prefix`-graph1 and so on. `warn` is called on another thread.
  Uploader(Connect connect, std::string prefix, Warn warn);
  // Sends what is left, unless that fails.
  ~Uploader();

  void Add(const v1::RecordingLine& line);
  // What each graph of the process carries besides its own findings, from now on.
  void SetSurroundings(uint32_t process_id, v1::CheckReport report);

 private:
  // The latest of a graph.
  struct Entry {
    uint32_t process_id = 0;
    // A SavedSnapshot's wire form, kept for when its surroundings change.
    std::shared_ptr<const std::string> saved;
    uint64_t launch_count = 0;
  };

  void Run();
  // Without `surroundings` it sends only the count.
  absl::Status Send(const std::string& graph, const Entry& entry,
                    const std::optional<v1::CheckReport>& surroundings);

  const Connect connect_;
  const std::string prefix_;
  const Warn warn_;
  std::optional<client::Client> client_;
  // The id that the archive gave each graph.
  std::map<std::string, std::string> ids_;

  absl::Mutex mutex_;
  std::map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  std::map<uint32_t, v1::CheckReport> surroundings_ ABSL_GUARDED_BY(mutex_);
  // The graphs that wait, and whether more than their count has changed.
  std::map<std::string, bool> pending_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace gpugraph::recorder
