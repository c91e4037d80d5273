#include "core/plan/spec_walk.h"

#include "core/base/error.h"

namespace gpugraph {

std::string PathToNode(const NodeList& nodes, const std::string& name) {
  for (int i = nodes.size(); i-- > 0;) {
    for (int body = BodyCount(nodes[i]); body-- > 0;) {
      const std::string inner = PathToNode(BodyOf(nodes[i], body), name);
      if (inner.empty()) continue;
      if (nodes[i].has_child()) return absl::StrCat("nodes[", i, "].child.", inner);
      return absl::StrCat("nodes[", i, "].conditional.bodies[", body, "].", inner);
    }
    if (nodes[i].name() == name) return absl::StrCat("nodes[", i, "]");
  }
  return "";
}

absl::Status LocateIn(const NodeList& nodes, absl::Status status) {
  if (!status.GetPayload(DetailKey(Detail::kNode)).has_value()) return status;
  const std::string path = PathToNode(nodes, DetailOf(status, Detail::kNode));
  return InField(path, std::move(status));
}

}  // namespace gpugraph
