gpugraph_library(diff PUBLIC gpugraph_graph)
