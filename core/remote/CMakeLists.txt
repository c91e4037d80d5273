unset(gpugraph_pch)
gpugraph_library(remote PUBLIC gpugraph_base gpugraph_stubs PRIVATE gpugraph_selection)
