# The recorder links this too, so it leaves core/base, which brings protobuf, to its users.
gpugraph_library(cuda_driver
  PUBLIC gpugraph_enums absl::flat_hash_map absl::flat_hash_set absl::statusor absl::str_format
    absl::synchronization
  PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(gpugraph_cuda_driver SYSTEM PUBLIC
  $<BUILD_INTERFACE:${GPUGRAPH_CUDA_INCLUDE}> $<BUILD_INTERFACE:${GPUGRAPH_CUPTI_INCLUDE}>)
