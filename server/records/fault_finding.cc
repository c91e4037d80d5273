#include "server/records/fault_finding.h"

#include "core/findings/report.h"

namespace gpugraph {

v1::Finding FaultFinding(v1::ContextState state, const v1::Fault& fault,
                         const PackedSnapshot& snapshot) {
  const Code code = state == v1::CONTEXT_STATE_TIMED_OUT ? Code("hang") : Code("fault");
  if (fault.node().empty()) return NewFinding(code, v1::SEVERITY_ERROR, {}, fault.message());
  return NewFinding(code, v1::SEVERITY_ERROR,
                    snapshot.FindNode(fault.node()).value_or(v1::SnapshotNode()).location(),
                    fault.message(), {fault.node()});
}

}  // namespace gpugraph
