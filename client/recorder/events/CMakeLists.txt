gpugraph_library(events PUBLIC gpugraph_enums absl::statusor)
