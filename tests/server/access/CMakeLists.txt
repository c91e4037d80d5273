find_package(nlohmann_json CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
gpugraph_test(access
  gpugraph_access gpugraph_test_daemon nlohmann_json::nlohmann_json PkgConfig::httplib)
add_dependencies(access_test gpugraph)
