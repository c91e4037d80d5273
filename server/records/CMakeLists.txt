gpugraph_library(records
  PUBLIC gpugraph_channel gpugraph_checks gpugraph_snapshot absl::any_invocable)
