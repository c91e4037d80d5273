#include "core/capsule/words.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/findings/report.h"
#include "core/model/describe.h"
#include "core/model/stacks.h"

namespace gpugraph::capsule {

std::string StepText(const v1::SnapshotNode& node, uint64_t pass) {
  if (pass == 0) return Quote(node.name());
  return absl::StrCat(Quote(node.name()), ", in pass ", Grouped(pass), " of its loop,");
}

std::string OperandText(const v1::Operand& operand) {
  return absl::StrCat("the ", ByteSize(operand.size_bytes()), " at ",
                      operand.argument() == 0
                          ? absl::StrCat(Printable(operand.buffer()), "+", operand.offset())
                          : absl::StrCat("its ", Ordinal(operand.argument()), " argument"));
}

std::string StepsText(uint64_t steps) {
  return absl::StrCat("The search ran out of time or steps after ", Count(steps, "run"),
                      " of nodes. A longer timeout may take it further.");
}

std::string NotRunText(const std::string& node) {
  return Quote(node) +
         " was not reached: it is no kernel, copy or memset, this launch skips it, or the time "
         "ran out.";
}

std::string VerdictText(const v1::ReplayCapsuleResponse& replay, const v1::Snapshot& snapshot) {
  const std::string all = Count(replay.compared_regions(), "region");
  if (replay.matches()) return absl::StrCat("Memory ended as in the program, in ", all, ".\n");
  if (replay.different_regions().empty()) {
    return "Memory was not compared, as the capsule does not have the launch's end.\n";
  }
  std::string text =
      absl::StrCat("Memory did NOT end as in the program. Of ", all, ", ",
                   Grouped(replay.different_regions_size()),
                   replay.different_regions_size() == 1 ? " differs" : " differ", ":\n");
  constexpr int kShown = 5;
  for (int i = 0; i < std::min(replay.different_regions_size(), kShown); ++i) {
    const std::string& name = replay.different_regions(i);
    const auto buffer = std::ranges::find(snapshot.buffers(), name, &v1::SnapshotBuffer::name);
    absl::StrAppend(&text, "  ", Printable(name));
    if (buffer != snapshot.buffers().end()) {
      absl::StrAppend(&text, ", ", ByteSize(buffer->size_bytes()),
                      buffer->has_location() ? ", allocated at " : "",
                      buffer->has_location() ? Printable(LocationText(buffer->location())) : "");
    }
    text += "\n";
  }
  if (replay.different_regions_size() > kShown) text += "  ... --json lists all.\n";
  for (const std::string& doubt : replay.doubts()) absl::StrAppend(&text, Printable(doubt), "\n");
  return text;
}

v1::Finding FindingAt(Code code, v1::Severity severity, const v1::Snapshot& snapshot,
                      const v1::SnapshotNode& node, std::string message) {
  v1::SourceLocation location = node.location();
  *location.mutable_stack() = StackWithId(snapshot, node.stack_id());
  v1::Finding finding =
      NewFinding(code, severity, std::move(location), std::move(message), {node.name()});
  finding.set_graph(GraphNameOf(snapshot));
  return finding;
}

}  // namespace gpugraph::capsule
