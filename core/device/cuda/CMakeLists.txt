gpugraph_library(cuda_device PUBLIC gpugraph_device PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(gpugraph_cuda_device SYSTEM PUBLIC
  $<BUILD_INTERFACE:${GPUGRAPH_CUDA_INCLUDE}> $<BUILD_INTERFACE:${GPUGRAPH_CUPTI_INCLUDE}>)

# Code for each major architecture that this nvcc knows, and PTX for later ones.
set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/builtin_kernels.fatbin)
add_custom_command(OUTPUT ${fatbin}
  DEPENDS builtin_kernels.cu ../builtin_kernels.h
  COMMAND ${GPUGRAPH_NVCC} -fatbin -std=c++17 -arch=all-major -fmad=false -Xfatbin=-compress-all
    -Wno-deprecated-gpu-targets -I ${PROJECT_SOURCE_DIR} -o ${fatbin}
    ${CMAKE_CURRENT_SOURCE_DIR}/builtin_kernels.cu)

# An assembler file embeds it, so that the C++ need not wait for nvcc.
configure_file(builtin_fatbin.s.in builtin_fatbin.s)
target_sources(gpugraph_cuda_device PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/builtin_fatbin.s ${fatbin})
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/builtin_fatbin.s PROPERTIES
  OBJECT_DEPENDS ${fatbin})

add_subdirectory(compiler)
