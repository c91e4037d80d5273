gpugraph_test(conformance gpugraph_test_daemon)

if(GPUGRAPH_HAS_CUDA)
  set(fatbin ${PROJECT_BINARY_DIR}/share/store.fatbin)
  add_custom_command(OUTPUT ${fatbin} DEPENDS store.cu
    COMMAND ${GPUGRAPH_NVCC} -fatbin -arch=${gpugraph_cuda_arch} -Wno-deprecated-gpu-targets
      -o ${fatbin} ${CMAKE_CURRENT_SOURCE_DIR}/store.cu)
  target_sources(conformance_test PRIVATE ${fatbin})
endif()
