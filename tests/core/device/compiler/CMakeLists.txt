if(GPUGRAPH_HAS_CUDA)
  gpugraph_test(compiler gpugraph_cuda_device)
  add_dependencies(compiler_test gpugraph-compiler)
endif()
