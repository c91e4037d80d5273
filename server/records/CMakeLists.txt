gpugraph_library(records
  PUBLIC gpugraph_channel gpugraph_snapshot absl::any_invocable
  PRIVATE gpugraph_checks)
