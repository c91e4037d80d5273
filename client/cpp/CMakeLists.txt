unset(gpugraph_pch)
gpugraph_library(client PUBLIC gpugraph_remote)
