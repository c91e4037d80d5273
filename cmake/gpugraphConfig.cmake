# Gives gpugraph::client, and where yaml-cpp is installed, gpugraph::graph_file.

include(${CMAKE_CURRENT_LIST_DIR}/ClientDependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/client.cmake)

find_package(yaml-cpp CONFIG QUIET)
if(yaml-cpp_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/graph_file.cmake OPTIONAL)
endif()

foreach(gpugraph_component IN LISTS gpugraph_FIND_COMPONENTS)
  if(TARGET gpugraph::${gpugraph_component})
    set(gpugraph_${gpugraph_component}_FOUND TRUE)
  elseif(gpugraph_FIND_REQUIRED_${gpugraph_component})
    set(gpugraph_FOUND FALSE)
    set(gpugraph_NOT_FOUND_MESSAGE "It has no ${gpugraph_component}. Its components are client, \
and graph_file if yaml-cpp is installed.")
  endif()
endforeach()
