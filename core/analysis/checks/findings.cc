#include "core/analysis/checks/findings.h"

#include <algorithm>

#include "core/analysis/checks/checks.h"

namespace gpugraph::checks {

void Findings::Add(const Fact& fact, absl::FunctionRef<std::string()> message) {
  int& listed = listed_[{fact.code, fact.severity, fact.prevents_launch}];
  if (listed == kMaxFindingsPerCode) {
    ++(*report_.mutable_omitted())[std::string(fact.code)];
    return;
  }
  ++listed;
  v1::Finding& finding = *report_.add_findings();
  finding.set_code(std::string(fact.code));
  finding.set_severity(fact.severity);
  finding.set_message(message());
  finding.set_prevents_launch(fact.prevents_launch);
  for (const uint32_t node : fact.nodes) finding.add_nodes(structure_.node(node).name());
  if (fact.bytes != nullptr) *finding.mutable_bytes() = *fact.bytes;
  if (fact.nodes.empty()) {
    const v1::Observations& seen = structure_.snapshot().observations();
    if (seen.has_location()) *finding.mutable_location() = seen.location();
    return;
  }
  const v1::SnapshotNode& first =
      structure_.node(fact.look_at == Structure::kNone ? fact.nodes.front() : fact.look_at);
  if (first.has_location()) *finding.mutable_location() = first.location();
}

void Findings::AddBrokenRule(absl::string_view code, uint32_t node, const std::string& message,
                             const v1::Access* bytes) {
  Add({.code = code, .nodes = {node}, .bytes = bytes, .prevents_launch = true},
      [&] { return message; });
}

void Findings::Skip(absl::string_view code, absl::string_view reason) {
  v1::SkippedCheck& skipped = *report_.add_skipped();
  skipped.set_code(std::string(code));
  skipped.set_reason(std::string(reason));
}

v1::CheckReport Findings::Finish() && {
  report_.MergeFrom(structure_.snapshot().observations().report());
  auto& findings = *report_.mutable_findings();
  std::stable_sort(
      findings.pointer_begin(), findings.pointer_end(),
      [](const v1::Finding* a, const v1::Finding* b) { return a->severity() < b->severity(); });
  return std::move(report_);
}

}  // namespace gpugraph::checks
