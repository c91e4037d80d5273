gpugraph_library(graph PUBLIC gpugraph_base)
