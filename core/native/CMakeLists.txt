gpugraph_library(native PUBLIC gpugraph_model)
