gpugraph_library(transport PUBLIC gpugraph_base absl::any_invocable gRPC::grpc++)
