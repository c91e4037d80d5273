// /healthz and /readyz.
#include "server/http/routes.h"

namespace gpugraph::http {

void AddProbeRoutes(const Sources& sources, Routes& routes) {
  routes.get["/healthz"] = [](const Request& /*request*/) { return Reply{"ok\n", "text/plain"}; };
  routes.get["/readyz"] =
      [readiness = sources.readiness](const Request& /*request*/) -> absl::StatusOr<Reply> {
    const absl::Status ready = readiness();
    if (!ready.ok()) return absl::UnavailableError(ready.message());
    return Reply{"ok\n", "text/plain"};
  };
  routes.open.insert({"/healthz", "/readyz"});
}

}  // namespace gpugraph::http
