find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_library(test_daemon
  PUBLIC gpugraph_capsule gpugraph_client gpugraph_graph_file gpugraph_test_support nlohmann_json::nlohmann_json
  PRIVATE httplib::httplib)
target_compile_options(gpugraph_test_daemon PRIVATE -O0)
add_dependencies(gpugraph_test_daemon gpugraphd)
if(GPUGRAPH_HAS_CUDA)
  target_compile_definitions(gpugraph_test_daemon PUBLIC GPUGRAPH_HAS_CUDA)
endif()
