set(gpugraph_pch rpc)
gpugraph_library(remote PUBLIC gpugraph_base gpugraph_stubs PRIVATE gpugraph_selection)
