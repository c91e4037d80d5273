// /healthz and /readyz.
#include "server/http/routes.h"

namespace gpugraph::http {

void AddProbeRoutes(const Sources& sources, Routes& routes) {
  const Reply ok = {"ok\n", "text/plain"};
  routes.get["/healthz"] = [ok](const Request& /*request*/) { return ok; };
  routes.get["/readyz"] =
      [ok, readiness = sources.readiness](const Request& /*request*/) -> absl::StatusOr<Reply> {
    const absl::Status ready = readiness();
    if (ready.ok()) return ok;
    return absl::UnavailableError(ready.message());
  };
  routes.open.insert({"/healthz", "/readyz"});
}

}  // namespace gpugraph::http
