gpugraph_library(channel PUBLIC gpugraph_base)
