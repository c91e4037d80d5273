unset(gpugraph_pch)
gpugraph_library(selection PUBLIC gpugraph_base)
