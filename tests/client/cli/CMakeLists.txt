find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_test(cli gpugraph_device gpugraph_test_daemon nlohmann_json::nlohmann_json)
add_dependencies(cli_test gpugraph gpugraphd)
add_dependencies(cli_test fake_cuda fake_nvml)
