find_package(yaml-cpp CONFIG REQUIRED)
# yaml-cpp 0.8 put its target in a namespace.
gpugraph_library(graph_file PUBLIC gpugraph_base
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
