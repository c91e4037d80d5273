find_package(CLI11 CONFIG REQUIRED)
gpugraph_program(gpugraphd
  CLI11::CLI11 gpugraph_error_details gpugraph_http gpugraph_metrics gpugraph_rpc)
add_dependencies(gpugraphd gpugraph-worker)
