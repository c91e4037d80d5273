#include "server/http/routes.h"

#include <utility>

#include "core/base/error.h"

namespace gpugraph::http {

absl::StatusOr<Routes> AllRoutes(Registry& registry, std::vector<std::string> peers) {
  Routes routes;
  AddPageRoutes(routes);
  AddListRoutes(registry, routes);
  AddViewRoutes(registry, routes);
  GG_RETURN_IF_ERROR(AddPeerRoutes(std::move(peers), routes));
  return routes;
}

}  // namespace gpugraph::http
