// Builds a graph on a daemon, launches it and prints the result.
//
//     gpugraphd --listen 127.0.0.1:7070 &
//     axpy 127.0.0.1:7070
#include <iostream>

#include "absl/strings/str_join.h"
#include "client/cpp/client.h"

namespace {

namespace gg = gpugraph::client;

absl::Status Run(const std::string& server) {
  GG_ASSIGN_OR_RETURN(const gg::Client client, gg::Client::Connect(server));
  GG_ASSIGN_OR_RETURN(const gg::Context context, client.CreateContext());
  GG_ASSIGN_OR_RETURN(const gg::Graph graph,
                      context.CreateGraph(gg::GraphBuilder("axpy")
                                              .Add(gg::BufferOf<float>("x", 4))
                                              .Add(gg::BufferWith<float>("y", {1, 1, 1, 1}))
                                              .Add(gg::Kernel("ramp", "iota", {"x"}))
                                              .Add(gg::Kernel("combine", "axpy", {3, "x", "y"}))));
  GG_RETURN_IF_ERROR(graph.Launch().status());
  GG_ASSIGN_OR_RETURN(const auto y, context.Read<float>("y"));
  std::cout << "y = " << absl::StrJoin(y, " ") << " on " << context.device().id() << "\n";
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: axpy SERVER\n";
    return 2;
  }
  const absl::Status status = Run(argv[1]);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
