gpugraph_library(fuzz_targets
  PUBLIC gpugraph_test_support
  PRIVATE gpugraph_checks gpugraph_cpu_device gpugraph_diff gpugraph_dot_dump gpugraph_graph_file
    gpugraph_outline gpugraph_profile gpugraph_recording gpugraph_replay
    gpugraph_saved_snapshot gpugraph_snapshot)
target_compile_options(gpugraph_fuzz_targets PRIVATE -O0)

add_custom_command(OUTPUT requests.pb.cc requests.pb.h DEPENDS requests.proto gpugraph_generated
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${PROJECT_SOURCE_DIR}/proto --cpp_out=.
    requests.proto)
target_sources(gpugraph_fuzz_targets PRIVATE requests.pb.cc)
target_include_directories(gpugraph_fuzz_targets SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(gpugraph_fuzz_headers DEPENDS requests.pb.h)
add_dependencies(gpugraph_lintable gpugraph_fuzz_headers)
