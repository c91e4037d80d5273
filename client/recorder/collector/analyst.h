// Turns the batches of a program's processes into its recording.
#pragma once

#include <map>

#include "client/recorder/collector/batch.h"
#include "client/recorder/collector/recording_writer.h"
#include "core/recording/ledger.h"

namespace gpugraph::recorder {

class Analyst {
 public:
  Analyst(const RunFacts& run, LookUp look_up, std::function<void(const std::string&)> remark,
          RecordingWriter& writer);

  // It hears of a launch that a process holds, once the history has got that far.
  using OnHeld = std::function<void(uint32_t process, History&, Handle instance)>;
  void SetOnHeld(OnHeld on_held) { on_held_ = std::move(on_held); }

  void Take(const Batch& batch);
  // Writes what is due.
  void Tick(absl::Time now);

  // The process that has the live graph of this name, and its instance.
  std::optional<std::pair<uint32_t, Handle>> FindInstance(const std::string& graph) const;
  // Of all processes.
  History::Totals totals() const;

 private:
  const Ledger::Options options_;
  RecordingWriter& writer_;
  OnHeld on_held_;
  // Null for one that has sent damaged bytes.
  std::map<uint32_t, std::unique_ptr<Ledger>> ledgers_;
  History::Totals of_ended_;
  absl::Time next_glance_ = absl::InfinitePast();
};

}  // namespace gpugraph::recorder
