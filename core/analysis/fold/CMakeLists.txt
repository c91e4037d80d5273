gpugraph_library(fold PUBLIC gpugraph_model)
