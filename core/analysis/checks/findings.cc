#include "core/analysis/checks/findings.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/model/describe.h"
#include "core/model/stacks.h"

namespace gpugraph::checks {

void Findings::Add(const Fact& fact, absl::FunctionRef<std::string()> message) {
  if (budget_.exhausted()) return;
  int& listed = listed_[{&fact.code.entry(), fact.severity, fact.prevents_launch}];
  if (listed == kMaxFindingsPerCode) {
    ++(*report_.mutable_omitted())[fact.code.name()];
    return;
  }
  std::string words = message();
  if (budget_.exhausted()) return;
  ++listed;
  v1::Finding& finding = *report_.add_findings();
  finding.set_code(fact.code.name());
  finding.set_severity(fact.severity);
  finding.set_message(std::move(words));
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
  if (first.has_location()) *finding.mutable_location() = LocationOf(first, fact.severity);
  if (fact.within != nullptr) {
    if (first.has_location()) AddPlace("made", finding.location(), finding);
    *finding.mutable_location() = *fact.within;
  }
  if (structure_.snapshot().info().origin() == v1::ORIGIN_RECORDED &&
      fact.severity != v1::SEVERITY_NOTE) {
    AddOtherLines(fact, finding);
  }
}

v1::SourceLocation Findings::LocationOf(const v1::SnapshotNode& node, v1::Severity severity) const {
  v1::SourceLocation location = node.location();
  // A healthy graph may have hundreds of notes, whose stacks would outweigh it.
  if (node.stack_id() != 0 && severity != v1::SEVERITY_NOTE) {
    *location.mutable_stack() = StackWithId(structure_.snapshot(), node.stack_id());
  }
  return location;
}

// A recorded node has no name that its program knows it by.
void Findings::AddOtherLines(const Fact& fact, v1::Finding& finding) const {
  constexpr int kMaxOthers = 3;
  absl::InlinedVector<uint32_t, 2> named = fact.nodes;
  if (fact.also_named != Structure::kNone) named.push_back(fact.also_named);
  for (const uint32_t index : named) {
    const v1::SnapshotNode& node = structure_.node(index);
    v1::SourceLocation brief = node.location();
    if (brief.line() == 0 || LocationText(brief) == LocationText(finding.location())) continue;
    AddPlace("made", LocationOf(node, fact.severity), finding);
    brief.set_file(std::filesystem::path(brief.file()).filename());
    absl::StrAppend(finding.mutable_message(), " ", Quote(node.name()), " is at ",
                    LocationText(brief), ".");
    if (finding.places_size() == kMaxOthers) return;
  }
}

void Findings::AddBrokenRule(Code code, uint32_t node, const std::string& message,
                             const v1::Access* bytes) {
  Add({.code = code, .nodes = {node}, .bytes = bytes, .prevents_launch = true},
      [&] { return message; });
}

v1::CheckReport Findings::Finish() && {
  SortBySeverity(report_);
  return std::move(report_);
}

}  // namespace gpugraph::checks
