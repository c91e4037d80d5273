find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_test(metrics gpugraph_test_daemon nlohmann_json::nlohmann_json httplib::httplib)
add_dependencies(metrics_test fake_cuda fake_nvml)
if(GPUGRAPH_HAS_CUDA)
  target_compile_definitions(metrics_test PRIVATE GPUGRAPH_HAS_CUDA)
endif()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/deploy ${PROJECT_BINARY_DIR}/share/deploy SYMBOLIC)
