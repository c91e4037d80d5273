gpugraph_library(client PUBLIC gpugraph_remote)
