# A program as its users build one: with nvcc, line tables and the static runtime.
if(GPUGRAPH_HAS_CUDA)
  set(program ${PROJECT_BINARY_DIR}/share/native_programs)
  add_custom_command(OUTPUT ${program} DEPENDS programs.cu
    COMMAND ${GPUGRAPH_NVCC} -O1 -g -std=c++17 -arch=sm_80 -o ${program}
      -Xlinker --gc-sections,--compress-debug-sections=zlib ${CMAKE_CURRENT_SOURCE_DIR}/programs.cu)
  add_custom_target(native_programs ALL DEPENDS ${program})
endif()
