// The checks, each defined in the file of its name and listed in checks.cc.
#pragma once

#include "core/analysis/checks/findings.h"
#include "core/analysis/checks/subject.h"

namespace gpugraph::checks {

using Check = void(Subject& graph, Findings& findings);

Check BadLaunchSize;
Check ConditionNeverSet;
Check ConditionalInChild;
Check Cycle;
Check DeadWrite;
Check EmptyGraph;
Check EndlessLoop;
Check FalseDependency;
Check HostNodeStall;
Check IllegalBodyNode;
Check Leak;
Check LoopNotRearmed;
Check OutOfBounds;
Check Race;
Check RedundantEdge;
Check UninitializedRead;
Check UseAfterFree;
Check UseBeforeAlloc;

}  // namespace gpugraph::checks
