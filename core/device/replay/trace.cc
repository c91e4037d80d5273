#include "core/device/replay/trace.h"

#include "core/base/error.h"
#include "core/capsule/divergence.h"
#include "core/device/replay/cells.h"
#include "core/device/replay/stepper.h"
#include "core/findings/report.h"

namespace gpugraph::capsule {
namespace {

absl::Status AddOperands(Cells& cells, const Inventory& inventory, uint32_t node,
                         const CellList& changed, v1::StepCapsuleResponse& response) {
  for (auto& [reach, own] : cells.Attribute(node, changed)) {
    // A variable that no node names is no buffer.
    if (!inventory.buffers().contains(reach.operand.buffer())) continue;
    GG_ASSIGN_OR_RETURN(const Tally tally, cells.TallyOf(own.empty() ? cells.CellsOf(reach) : own));
    reach.operand.set_type(LikelyType(tally, reach.hint));
    reach.operand.set_type_guessed(reach.operand.type() != reach.hint.declared);
    *response.add_operands() = std::move(reach.operand);
  }
  return absl::OkStatus();
}

class LocalRunner final : public Runner {
 public:
  LocalRunner(LoadedCapsule& capsule, absl::Duration timeout, v1::Fault& fault)
      : capsule_(capsule), timeout_(timeout), fault_(fault) {}

  absl::StatusOr<v1::StepCapsuleResponse> Step(v1::StepCapsuleRequest request) override {
    v1::StepCapsuleResponse response;
    GG_RETURN_IF_ERROR(Trace(capsule_, request, timeout_, response, fault_));
    return response;
  }

  absl::StatusOr<std::string> Read(const v1::Operand& operand) override {
    GG_ASSIGN_OR_RETURN(const auto* buffer, capsule_.inventory().FindBuffer(operand.buffer()));
    std::string bytes(operand.size_bytes(), '\0');
    GG_RETURN_IF_ERROR(buffer->memory->Read(operand.offset(), absl::MakeSpan(bytes)));
    return bytes;
  }

 private:
  LoadedCapsule& capsule_;
  const absl::Duration timeout_;
  v1::Fault& fault_;
};

}  // namespace

absl::Status Trace(LoadedCapsule& capsule, const v1::StepCapsuleRequest& request,
                   absl::Duration timeout, v1::StepCapsuleResponse& response, v1::Fault& fault) {
  GG_ASSIGN_OR_RETURN(Cells cells, Cells::AtStart(capsule));
  Stepper stepper(capsule.inventory(), *capsule.plan(), fault);
  const auto visit = [&](const capsule::Step& step) -> absl::StatusOr<bool> {
    const std::string& name = capsule.plan()->nodes(step.node).name();
    bool stops = step.number == request.steps() || name == request.node();
    CellList changed;
    if (!stops || !request.before()) {
      GG_RETURN_IF_ERROR(stepper.Run(step));
      GG_ASSIGN_OR_RETURN(changed, cells.TakeChanged());
      response.add_checksums(cells.Checksum());
      stops |= std::cmp_less_equal(step.number, request.expected_size()) &&
               request.expected(step.number - 1) != cells.Checksum();
    }
    if (!stops) return true;
    response.set_node(name);
    response.set_pass(step.pass);
    GG_RETURN_IF_ERROR(AddOperands(cells, capsule.inventory(), step.node, changed, response));
    return false;
  };
  GG_ASSIGN_OR_RETURN(const Stepper::Ending ending, stepper.Walk(timeout, visit));
  response.set_cut_short(ending == Stepper::Ending::kCutShort);
  return absl::OkStatus();
}

absl::Status CompareTwoRuns(LoadedCapsule& capsule, LiveGraph& graph, absl::Duration timeout,
                            v1::CheckReport& report, v1::Fault& fault) {
  LocalRunner runner(capsule, timeout, fault);
  GG_ASSIGN_OR_RETURN(const v1::CheckReport found,
                      FindDivergence(capsule.index().snapshot(), runner, nullptr));
  MergeReport(found, report);
  if (!found.findings().empty() || !found.skipped().empty()) return absl::OkStatus();
  std::vector<uint64_t> ends[2];
  for (std::vector<uint64_t>& end : ends) {
    v1::LaunchResult unused;
    GG_RETURN_IF_ERROR(capsule.Reset());
    GG_RETURN_IF_ERROR(graph.Launch(1, timeout, unused));
    GG_ASSIGN_OR_RETURN(end, capsule.Checksums());
  }
  if (ends[0] != ends[1]) {
    *report.add_findings() = DivergenceOfWholeLaunch(capsule.index().snapshot());
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::capsule
