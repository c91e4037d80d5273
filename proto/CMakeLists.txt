# Two targets, so that core can use the messages without gRPC.

set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${out})
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)

foreach(proto IN LISTS protos)
  string(REGEX REPLACE "\\.proto$" "" stem ${out}/${proto})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(plugin "")
  list(APPEND messages ${stem}.pb.cc)
  if(proto MATCHES "_service\\.proto$")
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND stubs ${stem}.grpc.pb.cc)
    set(plugin --grpc_out=${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  list(APPEND generated ${outputs})
  add_custom_command(OUTPUT ${outputs} DEPENDS ${proto}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${out} ${plugin}
      ${CMAKE_CURRENT_SOURCE_DIR}/${proto})
endforeach()

add_custom_target(gpugraph_generated DEPENDS ${generated})

add_library(gpugraph_messages STATIC ${messages})
add_dependencies(gpugraph_messages gpugraph_generated)
target_include_directories(gpugraph_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
target_link_libraries(gpugraph_messages PUBLIC protobuf::libprotobuf)
target_precompile_headers(gpugraph_messages PRIVATE <google/protobuf/duration.pb.h>
  <google/protobuf/generated_message_reflection.h> <google/protobuf/map_field_inl.h>
  <google/protobuf/wire_format.h>)

add_library(gpugraph_stubs STATIC ${stubs})
target_link_libraries(gpugraph_stubs PUBLIC gpugraph_messages gRPC::grpc++)
set_target_properties(gpugraph_stubs PROPERTIES UNITY_BUILD ${GPUGRAPH_UNITY})

# The error details under their real names, so that reflection can explain them. Only the daemon
# links this: a client may have Google's own.
file(READ gpugraph/internal/rpc_status.proto details)
string(REPLACE "package gpugraph.internal;" "package google.rpc;" details "${details}")
file(CONFIGURE OUTPUT ${out}/error_details.proto CONTENT "${details}" @ONLY)
add_custom_command(OUTPUT ${out}/error_details.pb.cc DEPENDS ${out}/error_details.proto
  COMMAND protobuf::protoc -I ${out} --cpp_out=${out} ${out}/error_details.proto)
add_library(gpugraph_error_details OBJECT ${out}/error_details.pb.cc)
target_link_libraries(gpugraph_error_details PUBLIC protobuf::libprotobuf)

# The messages' enums, for the code that runs inside other programs and must not load protobuf.
add_library(gpugraph_enums INTERFACE)
target_include_directories(gpugraph_enums SYSTEM INTERFACE $<BUILD_INTERFACE:${out}>
  $<TARGET_PROPERTY:protobuf::libprotobuf,INTERFACE_INCLUDE_DIRECTORIES>)
add_dependencies(gpugraph_enums gpugraph_generated)
