find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_test(access
  gpugraph_access gpugraph_test_daemon nlohmann_json::nlohmann_json httplib::httplib)
add_dependencies(access_test gpugraph)
