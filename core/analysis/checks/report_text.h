// Findings as people read them in a terminal.
#pragma once

#include <string>

#include "gpugraph/v1/finding.pb.h"

namespace gpugraph {

// A heading of severity, code and place, then the message, indented. It ends in a line break.
std::string FindingText(const v1::Finding& finding);

// Every finding, what was left out or not checked, and a last line of totals.
std::string ReportText(const v1::CheckReport& report);

}  // namespace gpugraph
