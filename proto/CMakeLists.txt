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
  add_custom_command(OUTPUT ${outputs} DEPENDS ${proto}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${out} ${plugin}
      ${CMAKE_CURRENT_SOURCE_DIR}/${proto})
endforeach()

add_library(gpugraph_messages STATIC ${messages})
target_include_directories(gpugraph_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
target_link_libraries(gpugraph_messages PUBLIC protobuf::libprotobuf)

add_library(gpugraph_stubs STATIC ${stubs})
target_link_libraries(gpugraph_stubs PUBLIC gpugraph_messages gRPC::grpc++)

# Generated files reuse the names of their statics.
set_target_properties(gpugraph_messages PROPERTIES UNITY_BUILD OFF)
