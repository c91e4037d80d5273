# A project of its own, which uses an installed gpugraph or else fetches one:
#   cmake -S . -B build [-DCMAKE_PREFIX_PATH=PREFIX | -DGPUGRAPH_REPOSITORY=URL]
cmake_minimum_required(VERSION 3.25)
project(axpy LANGUAGES C CXX)

if(GPUGRAPH_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(gpugraph GIT_REPOSITORY ${GPUGRAPH_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(gpugraph)
else()
  find_package(gpugraph 0.1 REQUIRED)
endif()

add_executable(axpy main.cc)
target_link_libraries(axpy PRIVATE gpugraph::client)
