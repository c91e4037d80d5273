#include "core/analysis/checks/undeclared_access.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "core/analysis/checks/findings.h"
#include "core/analysis/checks/subject.h"
#include "core/base/text.h"
#include "core/model/describe.h"
#include "core/model/footprint.h"

namespace gpugraph {
namespace {

constexpr int kNamedNeighbours = 3;

// The first run of `seen` that the node does not list. A listed write orders the node at least as
// strictly as a read would, so it covers both. A user's kernel lists no pitched range.
std::optional<ByteRange> FirstUnlisted(const v1::Access& seen, const v1::SnapshotNode& node) {
  std::vector<ByteRange> listed;
  for (const v1::Access& access : node.accesses()) {
    if (access.name() != seen.name() || (Writes(seen) && !Writes(access))) continue;
    listed.push_back({Footprint(access).begin(), Footprint(access).end()});
  }
  listed.push_back({UINT64_MAX, UINT64_MAX});
  std::ranges::sort(listed, {}, &ByteRange::begin);
  uint64_t covered = 0;
  for (const ByteRange& range : listed) {
    if (range.begin > covered) {
      const auto run = Footprint(seen).FirstShared(ByteRange{covered, range.begin});
      if (run) return run;
    }
    covered = std::max(covered, range.end);
  }
  return std::nullopt;
}

void CheckOverrun(const checks::Subject& graph, uint32_t index, const v1::Overrun& overrun,
                  checks::Findings& findings) {
  v1::Access bytes;
  bytes.set_resource(v1::RESOURCE_BUFFER);
  bytes.set_name(overrun.buffer());
  bytes.set_mode(overrun.mode());
  bytes.set_offset(overrun.offset());
  bytes.set_width_bytes(overrun.size_bytes());
  const bool before = overrun.offset() < 0;
  findings.Add(
      {.code = "out-of-bounds",
       .nodes = {index},
       .bytes = before ? nullptr : &bytes,
       .within = overrun.has_location() ? &overrun.location() : nullptr},
      [&] {
        std::string text =
            absl::StrCat(graph.Name(index), " was measured to ", Writes(bytes) ? "write " : "read ",
                         Count(overrun.size_bytes(), "byte"));
        if (before) {
          absl::StrAppend(&text, " that start ", Count(-overrun.offset(), "byte"), " before ",
                          Quote(overrun.buffer()), ".");
        } else {
          absl::StrAppend(&text, " past the end of ", Quote(overrun.buffer()), ", as ",
                          graph.Text(bytes), ".");
        }
        for (const v1::Access& neighbour :
             overrun.neighbours() | std::views::take(kNamedNeighbours)) {
          absl::StrAppend(&text,
                          neighbour.guessed()
                              ? absl::StrCat(" It goes on into ", Quote(neighbour.name()), ".")
                              : absl::StrCat(" That reaches ", graph.Text(neighbour), "."));
        }
        return absl::StrCat(text, " Check the kernel's index",
                            overrun.has_location() ? " at " + LocationText(overrun.location()) : "",
                            " against the buffer's size.");
      });
}

void CheckMeasuredNode(const checks::Subject& graph, uint32_t index,
                       const v1::MeasuredNode& measured, checks::Findings& findings) {
  for (const v1::Overrun& overrun : measured.overruns())
    CheckOverrun(graph, index, overrun, findings);
  std::vector<std::pair<std::string, bool>> reported;
  for (const v1::Access& seen : measured.accesses()) {
    const std::optional<ByteRange> run = FirstUnlisted(seen, graph.node(index));
    const std::pair key(seen.name(), Writes(seen));
    if (!run || std::ranges::count(reported, key) != 0) continue;
    reported.push_back(key);
    v1::Access bytes = seen;
    bytes.set_offset(run->begin);
    bytes.set_width_bytes(run->end - run->begin);
    bytes.clear_rows();
    bytes.clear_row_pitch();
    findings.Add({.code = "undeclared-access", .nodes = {index}, .bytes = &bytes}, [&] {
      return absl::StrCat(graph.Name(index), " ", checks::Verb(seen), " ", graph.Text(bytes),
                          ", which its node does not list. Inferred edges and the check for races ",
                          "go by the list, so they miss this. Add it to `",
                          Writes(seen) ? "writes" : "reads", "`, or mend the kernel.");
    });
  }
}

}  // namespace

v1::CheckReport CheckDeclaredAccesses(const v1::Snapshot& snapshot,
                                      const v1::LaunchResult& result) {
  Budget budget(0);
  const checks::Subject graph(snapshot, budget);
  budget.SetLeft(0);  // nothing here needs the order, or spends a step
  checks::Findings findings(graph.structure(), budget);
  absl::flat_hash_map<absl::string_view, uint32_t> indexes;
  for (uint32_t index = 0; index < graph.node_count(); ++index) {
    indexes[graph.node(index).name()] = index;
  }
  for (const v1::MeasuredNode& measured : result.measured()) {
    const auto index = indexes.find(measured.node());
    if (index == indexes.end()) continue;
    CheckMeasuredNode(graph, index->second, measured, findings);
    if (measured.gap().empty()) continue;
    for (const Code code : {Code("undeclared-access"), Code("out-of-bounds")}) {
      findings.Skip(code, absl::StrCat(Quote(measured.node()), ": ", measured.gap()));
    }
  }
  v1::CheckReport report = std::move(findings).Finish();
  for (v1::Finding& finding : *report.mutable_findings()) finding.set_graph(GraphNameOf(snapshot));
  return report;
}

}  // namespace gpugraph
