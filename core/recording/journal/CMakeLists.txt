# The probe links this, so it must not need protobuf.
gpugraph_library(journal PUBLIC gpugraph_enums absl::strings)
