// gpugraph devices
#include "client/cli/command.h"
#include "client/cli/device_report.h"
#include "client/cli/fleet.h"

namespace gpugraph::cli {
namespace {

class DevicesCommand : public Command {
 public:
  Usage Describe() override {
    return {"devices",
            "List the GPUs and the cpu device of one host or several",
            {},
            "  gpugraph devices\n"
            "  gpugraph devices --server unix:/run/a.sock --server 127.0.0.1:7411 --json"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    output.json().Set("devices", Json::Array());
    GG_ASSIGN_OR_RETURN(const auto answers, AskAll<v1::ListDevicesResponse>(
                                                servers, output, &client::Client::ListDevices));
    std::vector<Answer<v1::Device>> devices;
    for (const auto& [server, reply] : answers) {
      for (const v1::Device& device : reply.devices()) devices.push_back({server, device});
    }
    ReportDevices(devices, servers, output);
    ReportGpuProblems(answers, output);
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Command> NewDevices() { return std::make_unique<DevicesCommand>(); }

}  // namespace gpugraph::cli
