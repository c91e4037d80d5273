// Solves for the temperature of a plate on a daemon's GPU, in one launch.
//
//     gpugraphd --listen 127.0.0.1:7070 &
//     jacobi 127.0.0.1:7070 examples/jacobi/jacobi.cu
#include <iostream>

#include "core/base/duration.h"
#include "core/base/file.h"
#include "examples/jacobi/solver.h"

namespace jacobi {
namespace {

constexpr int kSide = 129;

absl::Status Solve(const std::string& server, const std::string& kernels) {
  GG_ASSIGN_OR_RETURN(const std::string source, gpugraph::ReadFile(kernels, 1 << 20));
  GG_ASSIGN_OR_RETURN(const gg::Client client, gg::Client::Connect(server));
  GG_ASSIGN_OR_RETURN(const gg::Context context, client.CreateContext());
  GG_RETURN_IF_ERROR(Prepare(context, source, kSide));
  GG_ASSIGN_OR_RETURN(const gg::Graph solver, context.CreateGraph(Solver(kSide)));

  GG_ASSIGN_OR_RETURN(const auto result, solver.Launch());

  GG_ASSIGN_OR_RETURN(const auto progress, context.Read<uint32_t>("progress"));
  GG_ASSIGN_OR_RETURN(const auto plate, context.Read<float>("plate"));
  // By symmetry, each of the four edges gives the centre a quarter of its temperature.
  std::cout << "Settled after " << progress[1] << " steps in "
            << gpugraph::FromProto(result.device_time()) << " on " << context.device().name()
            << ".\nThe centre is at " << plate[plate.size() / 2] << " degrees, on its way to 25.\n";
  return absl::OkStatus();
}

}  // namespace
}  // namespace jacobi

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: jacobi SERVER JACOBI.CU\n";
    return 2;
  }
  const absl::Status status = jacobi::Solve(argv[1], argv[2]);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
