# The C++ programs here, built as their users would. Only a GPU can run them, so elsewhere they are
# built on request, as for a bundle. They use clusters and bulk copies, which need sm_90.
set(programs "")
if(GPUGRAPH_HAS_CUDA)
  foreach(name capsules mistakes wrong_numbers)
    set(program ${PROJECT_BINARY_DIR}/share/native_${name})
    add_custom_command(OUTPUT ${program} DEPENDS ${name}.cu
      COMMAND ${GPUGRAPH_NVCC} -g -std=c++17 -arch=sm_90 -o ${program}
        -Xlinker --gc-sections,--compress-debug-sections=zlib ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu)
    list(APPEND programs ${program})
  endforeach()
endif()
if(gpugraph_host_has_gpu)
  add_custom_target(scored_programs ALL DEPENDS ${programs})
else()
  add_custom_target(scored_programs DEPENDS ${programs})
endif()
