gpugraph_test(server gpugraph_contexts gpugraph_test_daemon)
add_dependencies(server_test fake_cuda fake_nvml)
if(GPUGRAPH_HAS_CUDA)
  target_compile_definitions(server_test PRIVATE GPUGRAPH_HAS_CUDA)
endif()

add_test(NAME Grpcurl.BuildsLaunchesAndSnapshotsByReflection
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/grpcurl.sh $<TARGET_FILE:gpugraphd>
    ${PROJECT_SOURCE_DIR}/docs/api.md)
set_tests_properties(Grpcurl.BuildsLaunchesAndSnapshotsByReflection PROPERTIES SKIP_RETURN_CODE 77)
