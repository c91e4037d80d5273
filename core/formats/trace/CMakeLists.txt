find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_library(trace PUBLIC gpugraph_model PRIVATE gpugraph_profile nlohmann_json::nlohmann_json)
