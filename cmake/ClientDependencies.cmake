# All that the C++ client needs. The installed package includes this file too.

find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
# Current protobuf ships a config package; Debian 12's has only CMake's own module.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)
