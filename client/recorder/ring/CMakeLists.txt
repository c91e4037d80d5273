gpugraph_library(ring PUBLIC gpugraph_journal absl::statusor)
