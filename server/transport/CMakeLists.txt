set(gpugraph_pch rpc)
gpugraph_library(transport PUBLIC gpugraph_access absl::any_invocable gRPC::grpc++)
