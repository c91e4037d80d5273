// Collects the checks' findings into a bounded report.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "core/findings/report.h"
#include "core/model/budget.h"
#include "core/model/structure.h"

namespace gpugraph::checks {

// A finding, less its words.
struct Fact {
  Code code;
  v1::Severity severity = v1::SEVERITY_ERROR;
  absl::InlinedVector<uint32_t, 2> nodes;
  // The node to look at first. The first of `nodes` if not given.
  uint32_t look_at = Structure::kNone;
  const v1::Access* bytes = nullptr;
  // A node that the message names, though it is not at fault.
  uint32_t also_named = Structure::kNone;
  bool prevents_launch = false;
  // A line within the kernel, to look at before its node's.
  const v1::SourceLocation* within = nullptr;
};

class Findings {
 public:
  Findings(const Structure& structure, const Budget& budget)
      : structure_(structure), budget_(budget) {}

  // Calls `message` only if the finding is listed. Once the budget is exhausted, a fact may rest on
  // a wrong answer, and is dropped.
  void Add(const Fact& fact, absl::FunctionRef<std::string()> message);
  // An error that is about one node and keeps the graph from being built.
  void AddBrokenRule(Code code, uint32_t node, const std::string& message,
                     const v1::Access* bytes = nullptr);
  void Skip(Code code, absl::string_view reason) { AddSkipped(code, reason, report_); }

  v1::CheckReport Finish() &&;

 private:
  v1::SourceLocation LocationOf(const v1::SnapshotNode& node, v1::Severity severity) const;
  void AddOtherLines(const Fact& fact, v1::Finding& finding) const;

  const Structure& structure_;
  const Budget& budget_;
  v1::CheckReport report_;
  // Counted apart, so that lesser findings never crowd out the one that prevents a launch.
  absl::flat_hash_map<std::tuple<const CodeEntry*, v1::Severity, bool>, int> listed_;
};

}  // namespace gpugraph::checks
