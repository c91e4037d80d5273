find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_test(profile gpugraph_profile gpugraph_trace gpugraph_graph_file
  nlohmann_json::nlohmann_json)
