set(gpugraph_pch rpc)
find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_program(gpugraph-bench gpugraph_capsule gpugraph_checks gpugraph_collector gpugraph_diff gpugraph_profile
  gpugraph_test_support nlohmann_json::nlohmann_json)
add_dependencies(gpugraph-bench gpugraph gpugraphd)
if(GPUGRAPH_HAS_CUDA)
  target_link_libraries(gpugraph-bench PRIVATE gpugraph_cuda_device)
  target_compile_definitions(gpugraph-bench PRIVATE GPUGRAPH_HAS_CUDA)
endif()
