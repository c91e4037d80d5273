#include "core/device/replay/nan_birth.h"

#include <algorithm>

#include "core/base/data_type.h"
#include "core/base/text.h"
#include "core/capsule/words.h"
#include "core/findings/report.h"
#include "core/model/describe.h"

namespace gpugraph::capsule {
namespace {

class NanWords {
 public:
  NanWords(const v1::Capsule& capsule, v1::Finding& finding)
      : capsule_(capsule), finding_(finding) {}

  std::string CauseText(const Birth& birth) {
    if (!birth.old_nans.empty() && birth.alone != Birth::Alone::kDoes) return OutsideText(birth);
    if (birth.infinities.empty()) {
      return "Its inputs held no NaN that it needed and no infinity, so look at what it computes: "
             "0/0, the root or logarithm of a negative number, or an overflow within it.";
    }
    const Birth::Input& input = birth.infinities[0];
    return absl::StrCat("Its input was already infinite: ", InputText(input), " held ",
                        Grouped(input.count), input.count == 1 ? " infinity" : " infinities",
                        ", and inf - inf, inf * 0 and inf / inf are NaN. Look for an overflow "
                        "there, or a row that is masked whole.");
  }

 private:
  std::string OutsideText(const Birth& birth) {
    // Its own output may hold those of the launch before.
    const Birth::Input& input = *std::ranges::min_element(
        birth.old_nans, {}, [](const Birth::Input& one) { return one.reach.operand.changed(); });
    const int block = input.reach.block;
    return absl::StrCat(
        birth.alone == Birth::Alone::kDoesNot ? "The NaN came" : "The NaN may have come",
        " from outside the graph: ", InputText(input), " held ", Count(input.count, "NaN"),
        " before any node wrote there. ",
        block != Reach::kNoBlock && capsule_.blocks(block).temporary()
            ? "The capture allocated that, and the node reads it before anything has set it."
            : "Look at what filled it, or save an earlier launch.");
  }

  std::string InputText(const Birth::Input& input) {
    const std::string operand = OperandText(input.reach.operand);
    if (input.writer >= 0) {
      const v1::SnapshotNode& writer = capsule_.snapshot().nodes(input.writer);
      return absl::StrCat(operand, ", which ", Quote(writer.name()),
                          At("written", writer.location()), " wrote,");
    }
    const auto& buffers = capsule_.snapshot().buffers();
    const auto buffer =
        std::ranges::find(buffers, input.reach.operand.buffer(), &v1::SnapshotBuffer::name);
    const std::string at = input.reach.block != Reach::kNoBlock
                               ? At("allocated", capsule_.blocks(input.reach.block).location())
                           : buffer != buffers.end() ? At("allocated", buffer->location())
                                                     : "";
    return at.empty() ? operand : absl::StrCat(operand, ", allocated", at, ",");
  }

  std::string At(absl::string_view role, const v1::SourceLocation& location) {
    if (location.file().empty()) return "";
    AddPlace(role, location, finding_);
    v1::SourceLocation brief = location;
    brief.set_file(location.file().substr(location.file().rfind('/') + 1));
    return " at " + LocationText(brief);
  }

  const v1::Capsule& capsule_;
  v1::Finding& finding_;
};

}  // namespace

v1::Finding NanFinding(const v1::Capsule& capsule, const Birth& birth, Fate fate) {
  const v1::SnapshotNode& node = capsule.snapshot().nodes(birth.step.node);
  v1::Finding finding =
      FindingAt("first-nan", fate == Fate::kVanishes ? v1::SEVERITY_NOTE : v1::SEVERITY_ERROR,
                capsule.snapshot(), node, "");
  const std::string type = birth.nans.either_half ? "16-bit" : TypeName(TypeOf(birth.nans.format));
  const std::string cause = NanWords(capsule, finding).CauseText(birth);
  finding.set_message(absl::StrCat(
      StepText(node, birth.step.pass), " is the first node to write a NaN",
      fate == Fate::kReachesResult ? " that reaches a result" : "", ": ",
      Count(birth.nans.count, type + " value"), " in ", OperandText(birth.output.operand), ". ",
      cause,
      fate == Fate::kVanishes       ? " No result keeps it: a later node masks it, or makes an "
                                      "integer of it, as argmax does."
      : fate == Fate::kThereAtFault ? " It was still there when a later node faulted."
                                    : ""));
  return finding;
}

}  // namespace gpugraph::capsule
