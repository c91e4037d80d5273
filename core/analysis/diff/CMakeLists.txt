gpugraph_library(diff PUBLIC gpugraph_model)
