set(gpugraph_pch rpc)
add_subdirectory(jacobi)
