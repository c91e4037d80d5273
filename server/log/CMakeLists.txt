find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_library(log PUBLIC gpugraph_base PRIVATE nlohmann_json::nlohmann_json)
