gpugraph_library(model PUBLIC gpugraph_base)
