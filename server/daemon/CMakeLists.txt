set(gpugraph_pch rpc)
find_package(CLI11 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
gpugraph_program(gpugraphd
  CLI11::CLI11 gpugraph_error_details gpugraph_http gpugraph_metrics gpugraph_rpc
  $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
add_dependencies(gpugraphd gpugraph-worker)
