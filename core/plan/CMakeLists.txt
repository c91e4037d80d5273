gpugraph_library(plan PUBLIC gpugraph_model)
