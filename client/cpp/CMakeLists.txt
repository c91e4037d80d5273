set(gpugraph_pch rpc)
gpugraph_library(client PUBLIC gpugraph_remote)
