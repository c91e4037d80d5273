gpugraph_library(fold PUBLIC gpugraph_graph)
