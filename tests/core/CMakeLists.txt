find_package(nlohmann_json CONFIG REQUIRED)
gpugraph_test(core gpugraph_capsule gpugraph_checks gpugraph_cpu_device gpugraph_diff gpugraph_dot_dump
  gpugraph_graph_file gpugraph_ledger gpugraph_ordering gpugraph_outline gpugraph_picture
  gpugraph_profile gpugraph_programs gpugraph_recording gpugraph_saved_snapshot gpugraph_selection
  gpugraph_snapshot gpugraph_trace nlohmann_json::nlohmann_json)
if(GPUGRAPH_HAS_CUDA)
  target_link_libraries(core_test PRIVATE gpugraph_cuda_device)
  target_compile_definitions(core_test PRIVATE GPUGRAPH_HAS_CUDA)
endif()

# One of each generation that encodes instructions in its own way, as far as this toolkit goes.
if(GPUGRAPH_HAS_CUDA)
  execute_process(COMMAND ${GPUGRAPH_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "sm_(75|90|100)" architectures ${known})
  foreach(architecture IN LISTS architectures)
    set(cubin ${PROJECT_BINARY_DIR}/share/${architecture}.cubin)
    add_custom_command(OUTPUT ${cubin} DEPENDS device/code/kernels.cu COMMAND ${GPUGRAPH_NVCC} -cubin
      -arch=${architecture} -o ${cubin} ${CMAKE_CURRENT_SOURCE_DIR}/device/code/kernels.cu)
    target_sources(core_test PRIVATE ${cubin})
  endforeach()
endif()
