#include "server/http/routes.h"

#include <utility>

#include "core/base/error.h"

namespace gpugraph::http {

absl::StatusOr<Routes> AllRoutes(Registry& registry) {
  Routes routes;
  AddPageRoutes(routes);
  AddListRoutes(registry, routes);
  AddViewRoutes(registry, routes);
  return routes;
}

}  // namespace gpugraph::http
