// The recorder's bookkeeping for one process: its journal in, lines of the recording out.
#pragma once

#include <memory>
#include <vector>

#include "core/recording/diagnoses/diagnosis.h"
#include "core/recording/publisher.h"
#include "core/recording/sequencer.h"

namespace gpugraph::recorder {

class Ledger {
 public:
  struct Options {
    Modes modes;
    LookUp look_up;
    DiagnosisOptions diagnoses;
  };

  Ledger(uint32_t number, uint32_t process_id, Options options, Outlet& outlet);

  void Apply(Event event, absl::Time now);
  // Writes what is due.
  void Tick(absl::Time now);
  // As Publisher's.
  void Glance() { publisher_.Glance(); }
  void SetWaiting(std::optional<absl::Time> since) { publisher_.SetWaiting(since); }
  // The process has ended. Writes all that was put off.
  void Close(absl::Time now);

  History& history() { return history_; }
  const History::Totals& totals() const { return history_.totals(); }
  Handle InstanceNamed(const std::string& name) const { return history_.InstanceNamed(name); }

 private:
  const Options options_;
  Sequencer sequencer_;
  History history_;
  std::vector<std::unique_ptr<Diagnosis>> diagnoses_;
  Publisher publisher_;
};

}  // namespace gpugraph::recorder
