#include "server/http/routes.h"

#include "core/base/error.h"

namespace gpugraph::http {

absl::StatusOr<Routes> AllRoutes(Registry& registry, const Sources& sources) {
  Routes routes;
  AddPageRoutes(routes);
  AddListRoutes(registry, routes);
  AddViewRoutes(registry, routes);
  GG_RETURN_IF_ERROR(AddPeerRoutes(sources, routes));
  AddProbeRoutes(sources, routes);
  routes.get["/metrics"] = sources.metrics;
  AddIndexRoute(routes);
  return routes;
}

}  // namespace gpugraph::http
