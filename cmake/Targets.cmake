# A folder with a CMakeLists.txt is one target, made of the .cc files in it and in its subfolders
# that have none. A target links only what it may use.

# All that must be built before clang-tidy can read the sources.
add_custom_target(gpugraph_lintable)

# gpugraph_precompile(NAME header...) makes gpugraph_NAME_pch, for other targets to reuse.
function(gpugraph_precompile name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/pch.cc CONTENT "")
  add_library(gpugraph_${name}_pch OBJECT ${PROJECT_BINARY_DIR}/pch.cc)
  target_link_libraries(gpugraph_${name}_pch PRIVATE gpugraph_enums)
  # gRPC brings -pthread, and a precompiled header serves only code with the same flags.
  target_compile_options(gpugraph_${name}_pch PRIVATE -pthread)
  target_compile_definitions(gpugraph_${name}_pch PRIVATE GTEST_HAS_PTHREAD=1)
  target_precompile_headers(gpugraph_${name}_pch PRIVATE ${ARGN})
  add_dependencies(gpugraph_lintable gpugraph_${name}_pch)
endfunction()

# A folder chooses one by setting `gpugraph_pch` to its NAME, for itself and those below it. The
# libraries of the C++ client use none, as other projects build them without.
function(gpugraph_reuse_precompiled target)
  if(gpugraph_pch)
    target_compile_options(${target} PRIVATE -fPIC -pthread)
    target_compile_definitions(${target} PRIVATE GTEST_HAS_PTHREAD=1)
    target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/proto/generated)
    target_precompile_headers(${target} REUSE_FROM gpugraph_${gpugraph_pch}_pch)
  endif()
endfunction()

set(gpugraph_core_headers
  <algorithm> <filesystem> <functional> <future> <map> <memory> <optional> <random> <ranges> <set>
  <string> <thread> <variant> <vector>
  <absl/container/btree_map.h> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
  <absl/status/statusor.h> <absl/strings/str_cat.h> <absl/strings/str_format.h>
  <absl/strings/str_join.h> <absl/strings/str_split.h> <absl/synchronization/mutex.h>
  <gpugraph/v1/archive_service.pb.h> <gpugraph/v1/device_service.pb.h>
  <gpugraph/v1/diagnostic_service.pb.h> <gpugraph/v1/graph_service.pb.h>
  <gpugraph/v1/program_service.pb.h> <gpugraph/v1/capsule_service.pb.h>)
set(gpugraph_rpc_headers ${gpugraph_core_headers} <grpcpp/grpcpp.h>
  <gpugraph/v1/archive_service.grpc.pb.h> <gpugraph/v1/device_service.grpc.pb.h>
  <gpugraph/v1/diagnostic_service.grpc.pb.h> <gpugraph/v1/graph_service.grpc.pb.h>
  <gpugraph/v1/program_service.grpc.pb.h> <gpugraph/v1/capsule_service.grpc.pb.h>)

# With GPUGRAPH_UNITY the result is one file, unity.cc, which is also what clang-tidy reads.
function(gpugraph_folder_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.cc)
  file(GLOB_RECURSE others RELATIVE ${PROJECT_SOURCE_DIR} */CMakeLists.txt)
  foreach(other IN LISTS others)
    cmake_path(GET other PARENT_PATH folder)
    if(NOT ${PROJECT_SOURCE_DIR}/${folder} STREQUAL CMAKE_CURRENT_SOURCE_DIR)
      list(FILTER sources EXCLUDE REGEX "^${folder}/")
    endif()
  endforeach()
  if(GPUGRAPH_UNITY)
    list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
    list(JOIN sources "" includes)
    set(sources ${CMAKE_CURRENT_BINARY_DIR}/unity.cc)
    file(CONFIGURE OUTPUT ${sources} CONTENT "${includes}")
  else()
    list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(gpugraph_configure target)
  # Under unity, GCC takes each file for a header, and would warn of its anonymous namespace.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
    $<$<BOOL:${GPUGRAPH_WERROR}>:-Werror>)
  target_compile_definitions(${target} PRIVATE GPUGRAPH_VERSION="${PROJECT_VERSION}")
  gpugraph_reuse_precompiled(${target})
endfunction()

# gpugraph_library(NAME [PUBLIC target...] [PRIVATE target...]) makes gpugraph_NAME.
function(gpugraph_library name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  gpugraph_folder_sources(sources)
  add_library(gpugraph_${name} STATIC ${sources})
  add_library(gpugraph::${name} ALIAS gpugraph_${name})
  target_include_directories(gpugraph_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(gpugraph_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  gpugraph_configure(gpugraph_${name})
endfunction()

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=(address|thread)")
  add_library(gpugraph_sanitizer OBJECT ${PROJECT_SOURCE_DIR}/tests/sanitizers/${CMAKE_MATCH_1}.cc)
  target_link_libraries(gpugraph_sanitizer PUBLIC absl::synchronization absl::time)
  target_link_options(gpugraph_sanitizer INTERFACE -rdynamic)
endif()

function(gpugraph_link_portably name)
  if(TARGET gpugraph_sanitizer)
    target_link_libraries(${name} PRIVATE gpugraph_sanitizer)
  endif()
  # An old-style RPATH also serves the libraries' own dependencies, which a bundle needs.
  target_link_options(${name} PRIVATE "LINKER:--as-needed,--gc-sections,--disable-new-dtags")
  set_target_properties(${name} PROPERTIES BUILD_RPATH "$ORIGIN/../lib")
endfunction()

# gpugraph_program(NAME target...) makes bin/NAME from all of the folder's files.
function(gpugraph_program name)
  gpugraph_folder_sources(sources)
  add_executable(${name} ${sources})
  set_property(GLOBAL APPEND PROPERTY GPUGRAPH_PROGRAM_TARGETS ${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
  gpugraph_link_portably(${name})
  gpugraph_configure(${name})
endfunction()

# gpugraph_injected_library(NAME target...) makes lib/gpugraph/libNAME.so, for other programs to
# load. It shows them only the symbols in the folder's exports.map.
function(gpugraph_injected_library name)
  gpugraph_folder_sources(sources)
  add_library(${name} MODULE ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  # Objects come before the shared Abseil, which --as-needed then drops.
  target_link_libraries(${name} PRIVATE ${ARGN} $<TARGET_NAME_IF_EXISTS:gpugraph_private_abseil>)
  target_link_options(${name} PRIVATE "LINKER:--as-needed,--disable-new-dtags,-z,defs,-z,nodelete"
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(${name} PROPERTIES
    BUILD_RPATH "$ORIGIN/.." LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpugraph)
  gpugraph_configure(${name})
endfunction()
