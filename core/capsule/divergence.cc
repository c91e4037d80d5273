#include "core/capsule/divergence.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <set>

#include "absl/strings/str_format.h"
#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/capsule/words.h"
#include "core/findings/report.h"

namespace gpugraph::capsule {
namespace {

constexpr uint64_t kMostReadBytes = 1 << 30;
// On each device. A kernel that is not deterministic may well agree with itself once.
constexpr int kMoreRuns = 3;

// Where a run first differed from the reference.
struct Departure {
  uint64_t step() const { return stop.checksums_size(); }

  Runner* runner = nullptr;
  v1::StepCapsuleResponse stop;
  // The operands that its node changed, as far as there was room.
  std::vector<std::pair<v1::Operand, std::string>> outputs;
};

// Empty if they are the same.
std::string DifferenceText(const v1::Operand& operand, const std::string& one,
                           const std::string& other) {
  const bool typed = operand.type() != v1::DATA_TYPE_UNSPECIFIED;
  return VisitType(operand.type(), [&]<typename T>(T) -> std::string {
    const uint64_t elements = std::min(one.size(), other.size()) / sizeof(T);
    uint64_t different = 0;
    double most = 0;
    double largest = 0;
    for (uint64_t i = 0; i < elements; ++i) {
      const char* places[] = {one.data() + i * sizeof(T), other.data() + i * sizeof(T)};
      T values[2];
      for (const int side : {0, 1}) std::memcpy(&values[side], places[side], sizeof(T));
      const auto value = static_cast<double>(values[0]);
      if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
      if (std::memcmp(places[0], places[1], sizeof(T)) == 0) continue;
      ++different;
      const double gap = std::abs(value - static_cast<double>(values[1]));
      most = std::isnan(gap) ? INFINITY : std::max(most, gap);
    }
    if (different == 0) return "";
    return absl::StrCat(
        " In ", OperandText(operand), ", ", Grouped(different), " of ",
        Count(elements, typed ? TypeName(operand.type()) + " value" : "byte"),
        different == 1 ? " differs" : " differ",
        typed ? absl::StrFormat(", by up to %.3g where the largest is %.3g", most, largest) : "",
        ".");
  });
}

class Comparison {
 public:
  Comparison(const v1::Snapshot& snapshot, Runner& first, Runner* second)
      : snapshot_(snapshot), runners_{&first} {
    if (second != nullptr) runners_.push_back(second);
  }

  absl::StatusOr<v1::CheckReport> Run() && {
    GG_ASSIGN_OR_RETURN(reference_, runners_[0]->Step({}));
    NoteReach(reference_);
    for (Runner* runner : runners_) GG_RETURN_IF_ERROR(Follow(*runner));
    if (departure_) {
      GG_RETURN_IF_ERROR(Describe());
    } else if (reach_) {
      AddSkipped("diverges", StepsText(*reach_), report_);
    }
    return std::move(report_);
  }

 private:
  void NoteReach(const v1::StepCapsuleResponse& run) {
    if (!run.cut_short()) return;
    reach_ = std::min<uint64_t>(reach_.value_or(UINT64_MAX), run.checksums_size());
  }

  // A fault of the hardware may not come twice, so the output is read at once.
  absl::Status Follow(Runner& runner) {
    const uint64_t steps = departure_ ? departure_->step() - 1 : reference_.checksums_size();
    if (steps == 0) return absl::OkStatus();
    v1::StepCapsuleRequest request;
    request.set_steps(steps);
    *request.mutable_expected() = reference_.checksums();
    GG_ASSIGN_OR_RETURN(v1::StepCapsuleResponse run, runner.Step(std::move(request)));
    NoteReach(run);
    const int last = run.checksums_size() - 1;
    if (last < 0 || std::cmp_greater_equal(last, steps) ||
        run.checksums(last) == reference_.checksums(last)) {
      return absl::OkStatus();
    }
    departure_ = {&runner, std::move(run)};
    for (uint64_t bytes = 0; const v1::Operand& operand : departure_->stop.operands()) {
      bytes += operand.changed() ? operand.size_bytes() : 0;
      if (!operand.changed() || bytes > kMostReadBytes) continue;
      GG_ASSIGN_OR_RETURN(std::string output, runner.Read(operand));
      departure_->outputs.emplace_back(operand, std::move(output));
    }
    return absl::OkStatus();
  }

  // Runs it as far again. Returns whether this device has given more than one result there.
  absl::StatusOr<bool> Varies(Runner& runner) {
    const uint64_t step = departure_->step();
    const uint64_t departed = departure_->stop.checksums(step - 1);
    std::set<uint64_t> results;
    if (&runner == runners_[0]) results.insert(reference_.checksums(step - 1));
    if (&runner == departure_->runner) results.insert(departed);
    v1::StepCapsuleRequest request;
    request.set_steps(step);
    for (int i = 0; i < kMoreRuns && (results.size() < 2 || size_.empty()); ++i) {
      GG_ASSIGN_OR_RETURN(const v1::StepCapsuleResponse run, runner.Step(request));
      if (std::cmp_not_equal(run.checksums_size(), step)) continue;
      results.insert(run.checksums(step - 1));
      if (!size_.empty() || run.checksums(step - 1) == departed) continue;
      for (const auto& [operand, bytes] : departure_->outputs) {
        GG_ASSIGN_OR_RETURN(const std::string now, runner.Read(operand));
        size_ += DifferenceText(operand, now, bytes);
      }
    }
    return results.size() > 1;
  }

  absl::Status Describe() {
    std::vector<Runner*> steady;
    for (Runner* runner : runners_) {
      GG_ASSIGN_OR_RETURN(const bool varies, Varies(*runner));
      if (!varies) steady.push_back(runner);
    }
    const auto node =
        std::ranges::find(snapshot_.nodes(), departure_->stop.node(), &v1::SnapshotNode::name);
    if (node == snapshot_.nodes().end()) return absl::InternalError("A run left the graph.");
    const std::string first =
        StepText(*node, departure_->stop.pass()) + " is the first node whose output differs ";
    if (size_.empty()) size_ = " The size of the difference could not be measured.";
    v1::Severity severity = v1::SEVERITY_ERROR;
    std::string message;
    if (steady.empty()) {
      message = absl::StrCat(
          first, "from run to run", runners_.size() > 1 ? " on both devices" : "",
          ", with the same inputs.", size_,
          " It is not deterministic, as when atomic additions come in another order. If the bits "
          "must repeat, choose a deterministic algorithm for it.");
    } else if (steady.size() == 1) {
      const Runner* other = runners_[runners_[0] == steady[0] ? 1 : 0];
      message = absl::StrCat(first, "from run to run on ", other->label, ", while ",
                             steady[0]->label, " gave the same bits each time.", size_, " Suspect ",
                             other->label, ", and compare it with a third device.");
    } else {
      const bool alike = runners_[0]->model == runners_[1]->model;
      if (!alike) severity = v1::SEVERITY_WARNING;
      message = absl::StrCat(
          first, "between ", runners_[0]->label, " and ", runners_[1]->label,
          ", each of which agrees with itself.", size_,
          alike
              ? " They are of one model, so one computes wrongly. A third device tells which."
              : " They are of different models, which may share out the work or round otherwise.");
    }
    *report_.add_findings() = FindingAt("diverges", severity, snapshot_, *node, std::move(message));
    return absl::OkStatus();
  }

  const v1::Snapshot& snapshot_;
  std::vector<Runner*> runners_;
  v1::StepCapsuleResponse reference_;
  std::optional<Departure> departure_;
  // The steps that were compared, if those were not all.
  std::optional<uint64_t> reach_;
  std::string size_;
  v1::CheckReport report_;
};

}  // namespace

absl::StatusOr<v1::CheckReport> FindDivergence(const v1::Snapshot& snapshot, Runner& first,
                                               Runner* second) {
  return Comparison(snapshot, first, second).Run();
}

v1::Finding DivergenceOfWholeLaunch(const v1::Snapshot& snapshot) {
  v1::Finding finding = NewFinding(
      "diverges", v1::SEVERITY_ERROR, snapshot.observations().location(),
      "Two launches ended with different memory, although the nodes gave the same bits when they "
      "ran one by one. Nodes that run at once may race, or one may read graph memory that "
      "nothing has set. Measure a launch's accesses to see which.");
  finding.set_graph(GraphNameOf(snapshot));
  return finding;
}

}  // namespace gpugraph::capsule
