find_package(CLI11 CONFIG REQUIRED)
gpugraph_program(gpugraphd CLI11::CLI11 gpugraph_rpc)
add_dependencies(gpugraphd gpugraph-worker)
