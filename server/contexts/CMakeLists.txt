gpugraph_library(contexts
  PUBLIC gpugraph_channel gpugraph_snapshot absl::any_invocable
  PRIVATE gpugraph_checks gpugraph_cpu_device gpugraph_nvml)
