unset(gpugraph_pch)
gpugraph_library(base PUBLIC gpugraph_messages absl::btree absl::cleanup absl::flat_hash_map
  absl::flat_hash_set absl::inlined_vector absl::node_hash_map absl::status absl::statusor
  absl::str_format absl::strings absl::synchronization absl::time)
