pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)
gpugraph_library(dot_dump PUBLIC gpugraph_base PRIVATE gpugraph_model PkgConfig::cgraph)
