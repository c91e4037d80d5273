// The words that a capsule's findings share.
#pragma once

#include <string>

#include "core/findings/codes.h"
#include "gpugraph/v1/capsule_service.pb.h"

namespace gpugraph::capsule {

// "`scale_3`", or "`scale_3`, in pass 2 of its loop,".
std::string StepText(const v1::SnapshotNode& node, uint64_t pass);
// "the 16 KiB at its 2nd argument".
std::string OperandText(const v1::Operand& operand);
// For a search that was cut short.
std::string StepsText(uint64_t steps);

// For a node that was asked for, and never reached.
std::string NotRunText(const std::string& node);
// Lines that say whether memory ended as it did in the program.
std::string VerdictText(const v1::ReplayCapsuleResponse& replay, const v1::Snapshot& snapshot);

v1::Finding FindingAt(Code code, v1::Severity severity, const v1::Snapshot& snapshot,
                      const v1::SnapshotNode& node, std::string message);

}  // namespace gpugraph::capsule
