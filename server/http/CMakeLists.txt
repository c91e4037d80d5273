find_package(nlohmann_json CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
gpugraph_library(http
  PUBLIC gpugraph_access gpugraph_contexts
  PRIVATE
    gpugraph_checks
    gpugraph_client
    gpugraph_dashboard
    gpugraph_diff
    gpugraph_dot_dump
    gpugraph_outline
    gpugraph_profile
    gpugraph_rpc
    gpugraph_saved_snapshot
    gpugraph_snapshot
    nlohmann_json::nlohmann_json
    PkgConfig::httplib)
