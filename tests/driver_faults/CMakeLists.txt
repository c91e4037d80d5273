if(GPUGRAPH_HAS_CUDA)
  set(program ${PROJECT_BINARY_DIR}/share/driver_faults)
  add_custom_command(OUTPUT ${program} DEPENDS driver_faults.cu
    COMMAND ${GPUGRAPH_NVCC} -O1 -std=c++17 -arch=sm_80 -o ${program} -Xlinker --gc-sections,-s
      ${CMAKE_CURRENT_SOURCE_DIR}/driver_faults.cu)
  add_custom_target(driver_faults ALL DEPENDS ${program})
endif()
