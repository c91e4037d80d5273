#include "client/cli/input/build_graph.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "client/cli/report/device_report.h"
#include "core/analysis/checks/checks.h"
#include "core/analysis/checks/undeclared_access.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/findings/report_text.h"

namespace gpugraph::cli {
namespace {

constexpr int kFinishedNodesShown = 8;

// A status has room for only the start of a compiler's log.
absl::Status WithWholeLog(const absl::Status& failure, const v1::GraphSpec& spec,
                          const client::Context& context) {
  if (DetailOf(failure, Detail::kReason) != kCompileFailed) return failure;
  const std::string field = DetailOf(failure, Detail::kField);
  for (int i = 0; i < spec.modules_size(); ++i) {
    if (!absl::StrContains(field, absl::StrCat("modules[", i, "]"))) continue;
    const absl::StatusOr<v1::CheckModuleResponse> check = context.CheckModule(spec.modules(i));
    if (!check.ok() || check->valid() || check->log().empty()) break;
    return WithMessage(failure, absl::StrCat("The module ", Quote(spec.modules(i).name()),
                                             " does not compile.\n", check->log()));
  }
  return failure;
}

std::string FinishedText(const v1::Fault& fault) {
  if (fault.finished().empty()) return "";
  std::vector<std::string> last;
  for (int i = std::max(fault.finished_size() - kFinishedNodesShown, 0); i < fault.finished_size();
       ++i) {
    last.push_back(Quote(fault.finished(i)));
  }
  return absl::StrCat("  ", Count(fault.finished_count(), "node"),
                      " had finished: ", last.size() < fault.finished_count() ? "..., " : "",
                      absl::StrJoin(last, ", "), ".\n");
}

}  // namespace

bool PreventsLaunch(const v1::CheckReport& report) {
  return std::ranges::any_of(report.findings(), &v1::Finding::prevents_launch);
}

bool CheckBeforeLaunch(const v1::Snapshot& plan, Output& output) {
  const v1::CheckReport report = RunChecks(plan);
  output.json().SetFields(report);
  output.Print(FindingsText(report));
  if (HasErrors(report)) output.BadNews();
  if (!PreventsLaunch(report)) return true;
  output.Print(absl::StrCat(Quote(plan.info().name()),
                            " was not launched: it cannot be built, or would never end.\n"));
  output.BadNews();
  return false;
}

void ReportMeasurements(const v1::Snapshot& plan, const v1::LaunchResult& result, Output& output) {
  v1::CheckReport report = CheckDeclaredAccesses(plan, result);
  output.Print(absl::StrCat("Measured ", Count(result.measured_size(), "kernel"), " of yours.\n\n",
                            ReportText(report)));
  if (HasErrors(report)) output.BadNews();
  report.MergeFrom(RunChecks(plan));
  output.json().SetFields(report);
}

absl::StatusOr<client::Graph> BuildGraph(const GraphFile& file, const client::Context& context,
                                         Output& output) {
  v1::GraphSpec spec = file.spec;
  std::vector<const v1::BufferSpec*> streamed;
  for (int i = 0; i < spec.buffers_size(); ++i) {
    if (spec.buffers(i).data().size() <= kChunkBytes) continue;
    spec.mutable_buffers(i)->clear_data();
    streamed.push_back(&file.spec.buffers(i));
  }
  absl::StatusOr<client::Graph> graph = context.CreateGraph(std::move(spec));
  if (!graph.ok()) return file.Locate(WithWholeLog(graph.status(), file.spec, context));
  graph->Release();
  for (const v1::Module& module : graph->modules()) {
    if (!module.log().empty()) output.Remark(module.log());
  }
  for (const v1::BufferSpec* declared : streamed) {
    GG_ASSIGN_OR_RETURN(const client::Buffer buffer, context.OpenBuffer(declared->name()));
    GG_RETURN_IF_ERROR(buffer.WriteBytes(declared->data()));
  }
  return graph;
}

absl::Status ReportFault(const absl::Status& failure, const client::Context& context,
                         Output& output) {
  const std::string reason = DetailOf(failure, Detail::kReason);
  if (reason != kKernelFault && reason != kLaunchTimeout) return failure;
  const absl::StatusOr<v1::Context> ended = context.Info();
  if (!ended.ok() || !ended->has_fault()) return failure;

  const v1::Fault& fault = ended->fault();
  const char* code = reason == kKernelFault ? "fault" : "hang";
  output.json().Set("fault", JsonObject().Set("code", code).SetFields(fault));
  output.Print(absl::StrCat("error  ", code, "  on ", DeviceLabel(context.device()), "\n  ",
                            Printable(fault.message()), "\n", FinishedText(fault)));
  if (fault.node().empty() && !absl::StrContains(fault.message(), "--trail")) {
    output.Print("  `gpugraph run --trail` names the node.\n");
  }
  output.BadNews();
  return absl::OkStatus();
}

}  // namespace gpugraph::cli
