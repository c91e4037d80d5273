// Turns a graph's changes into lines of the recording: news at once, and the rest ever more rarely.
#pragma once

#include <string>

#include "absl/time/time.h"
#include "core/recording/history/recorded_graph.h"
#include "core/recording/journal/modes.h"
#include "gpugraph/v1/recording.pb.h"

namespace gpugraph::recorder {

// Where all of a program's ledgers write.
class Outlet {
 public:
  virtual ~Outlet() = default;

  virtual std::string NextGraphName() = 0;
  // False if it left the line out, as a large recording does with a graph that has no error.
  virtual bool Write(v1::RecordingLine line) = 0;
  // For what the user should hear of while the program runs.
  virtual void Alert(const v1::Finding& finding) = 0;
};

// Spaces writes in proportion to their subject's age, so that a file grows with the log of time.
class Pace {
 public:
  bool Due(absl::Time now);

 private:
  absl::Time first_ = absl::InfiniteFuture();
  absl::Time next_ = absl::InfinitePast();
};

// One for each graph.
class Publisher {
 public:
  Publisher(uint32_t process_id, const Modes& modes, Places& places, Outlet& outlet)
      : process_id_(process_id), modes_(modes), places_(places), outlet_(outlet) {}

  // Whether the graph's present revision is one of the first few, each of which is written.
  bool Keeps(const RecordedGraph& graph) const;
  void BeforeChange(const RecordedGraph& graph);
  // With `all`, nothing is put off.
  void Publish(RecordedGraph& graph, absl::Time now, bool all);

 private:
  void WriteSnapshot(RecordedGraph& graph, absl::Time now);
  v1::Observations Observe(const RecordedGraph& graph) const;

  uint32_t process_id_;
  const Modes& modes_;
  Places& places_;
  Outlet& outlet_;
  Pace pace_;
  uint64_t seen_changes_ = 0;
  // Whether the graph is as its last snapshot has it, and whether it has been launched so.
  bool as_written_ = false;
  bool written_ran_ = false;
  uint64_t written_launches_ = 0;
  uint64_t snapshots_written_ = 0;
  size_t written_hash_ = 0;
};

}  // namespace gpugraph::recorder
