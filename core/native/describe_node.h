// The one way from a node as the driver has it to a node of a snapshot.
#pragma once

#include <string>

#include "core/model/allocations.h"
#include "core/native/native_node.h"

namespace gpugraph {

// What stands for addresses and handles. A worker knows names for them, and the recorder makes
// some up. This base leaves them all out.
class NodeNames {
 public:
  virtual ~NodeNames() = default;

  // Sets the function and the arguments.
  virtual void NameKernel(const native::Kernel& /*kernel*/, v1::SnapshotNode& /*node*/) {}
  // For each operand of a copy, memset, alloc or free, whose other parameters are set by then.
  virtual void NameOperand(AddressUse /*use*/, v1::SnapshotNode& /*node*/) {}
  virtual std::string EventName(native::Handle /*event*/) { return ""; }
  virtual std::string ConditionName(native::Handle /*condition*/) { return ""; }
};

// Sets the node's kind and parameters.
void DescribeNode(const native::Node& native, NodeNames& names, v1::SnapshotNode& node);

v1::Edge EdgeOf(const native::Dependency& dependency, uint32_t from_id, uint32_t to_id);

}  // namespace gpugraph
