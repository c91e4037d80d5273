gpugraph_library(contexts
  PUBLIC gpugraph_channel gpugraph_snapshot absl::any_invocable
  PRIVATE gpugraph_cpu_device)
