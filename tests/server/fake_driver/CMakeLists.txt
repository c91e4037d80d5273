gpugraph_folder_sources(sources)
foreach(library IN ITEMS "cuda;cuda" "nvml;nvidia-ml")
  list(POP_FRONT library target)
  add_library(fake_${target} MODULE ${sources})
  target_include_directories(fake_${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(fake_${target} PROPERTIES OUTPUT_NAME ${library} SUFFIX .so.1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/fake_driver)
endforeach()
