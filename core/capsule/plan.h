// A capsule's graph as a plan, which a device builds like any other.
#pragma once

#include <string>
#include <vector>

#include "gpugraph/v1/capsule.pb.h"

namespace gpugraph::capsule {

// What a plan calls the module. No user's module can have that name.
std::string ModuleName(uint32_t index);
const std::string& SymbolOf(const v1::KernelParameters& kernel);

// Each argument is its exact bytes, with its pointers and conditions laid over them as fields. So a
// region may lie elsewhere than it did in the program. A condition's handle is a small number that
// any argument may equal, so the conditions come in the order in which the driver gives them the
// same numbers again.
v1::Snapshot PlanOf(const v1::Capsule& capsule);

// Those of a snapshot's argument or a plan's, whether it is a pointer or holds some.
std::vector<v1::InnerPointer> PointersIn(const v1::ArgumentValue& argument);
// What a copy or a memset touches, by its parameters. Nothing for another node.
std::vector<v1::Access> DeclaredAccesses(const v1::SnapshotNode& node);

}  // namespace gpugraph::capsule
