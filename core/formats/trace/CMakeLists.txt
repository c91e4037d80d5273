find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_library(trace PUBLIC gpugraph_graph PRIVATE gpugraph_profile nlohmann_json::nlohmann_json)
