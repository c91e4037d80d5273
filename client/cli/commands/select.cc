// gpugraph select
#include "client/cli/commands/command.h"
#include "client/cli/input/minimums.h"
#include "client/cli/report/device_report.h"

namespace gpugraph::cli {
namespace {

class SelectCommand : public Command {
 public:
  Usage Describe() override {
    return {"select", "Rank the devices that meet some minimums, and say what the others miss",
            MinimumFlags(minimums_),
            "  gpugraph select --min-compute 9.0 --min-memory 40GiB\n"
            "  gpugraph select --hosts gpus.txt --min-free-memory 20GiB --feature clusters\n"
            "  gpugraph select --min-compute 8.0 --json | jq -r '.devices[0].uuid'"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    output.json().Set("devices", Json::Array());
    GG_ASSIGN_OR_RETURN(const Selections answers, AskToSelect(minimums_, servers, output));
    const std::vector<Answer<v1::Device>> matches = client::RankedMatches(answers);
    ReportDevices(matches, servers, output);
    if (matches.empty()) {
      output.Print("No device matches.\n");
      output.BadNews();
    }
    ReportRejections(answers, servers, output);
    return absl::OkStatus();
  }

 private:
  v1::Requirements minimums_;
};

}  // namespace

std::unique_ptr<Command> NewSelect() { return std::make_unique<SelectCommand>(); }

}  // namespace gpugraph::cli
