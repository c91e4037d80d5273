gpugraph_library(nvml PUBLIC gpugraph_base PRIVATE ${CMAKE_DL_LIBS})
