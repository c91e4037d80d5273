gpugraph_library(rpc
  PUBLIC gpugraph_contexts gpugraph_store gpugraph_stubs
  PRIVATE gpugraph_device gpugraph_diff gpugraph_profile gRPC::grpc++_reflection)
