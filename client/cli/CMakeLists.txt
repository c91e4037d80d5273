set(gpugraph_pch rpc)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_program(gpugraph
  CLI11::CLI11
  gpugraph_capsule
  gpugraph_checks
  gpugraph_client
  gpugraph_collector
  gpugraph_diff
  gpugraph_dot_dump
  gpugraph_graph_file
  gpugraph_outline
  gpugraph_picture
  gpugraph_plan
  gpugraph_profile
  gpugraph_programs
  gpugraph_saved_snapshot
  gpugraph_snapshot
  gpugraph_trace
  nlohmann_json::nlohmann_json)
if(GPUGRAPH_HAS_CUDA)
  add_dependencies(gpugraph gpugraph-recorder)
endif()
