// gpugraph select
#include <algorithm>
#include <functional>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/cli/command.h"
#include "client/cli/device_report.h"
#include "client/cli/fleet.h"

namespace gpugraph::cli {
namespace {

using Selections = std::vector<Answer<v1::SelectDeviceResponse>>;

Store IntoVersion(v1::Version& version) {
  return [&version](const std::string& given) {
    const std::vector<absl::string_view> parts = absl::StrSplit(given, absl::MaxSplits('.', 1));
    uint32_t major = 0;
    uint32_t minor = 0;
    if (!absl::SimpleAtoi(parts[0], &major) ||
        (parts.size() == 2 && !absl::SimpleAtoi(parts[1], &minor))) {
      return Invalid(Quote(given), " is not a compute capability, such as 8.6 or 9.0.");
    }
    version.set_major(major);
    version.set_minor(minor);
    return absl::OkStatus();
  };
}

// The order that each server gives its own matches, across all servers.
std::vector<Answer<v1::Device>> RankedMatches(const Selections& answers) {
  std::vector<Answer<v1::Device>> matches;
  for (const auto& [server, reply] : answers) {
    for (const v1::Device& device : reply.matches()) matches.push_back({server, device});
  }
  std::ranges::stable_sort(matches, std::greater(), [](const Answer<v1::Device>& match) {
    const v1::Capabilities& has = match.reply.capabilities();
    return std::tuple(has.compute_capability().major(), has.compute_capability().minor(),
                      has.multiprocessors(), has.total_memory_bytes());
  });
  return matches;
}

void ReportRejections(const Selections& answers, bool name_servers, Output& output) {
  Json rejected = Json::Array();
  for (const auto& [server, reply] : answers) {
    for (const v1::Rejection& rejection : reply.rejections()) {
      rejected.Append(JsonObject()
                          .Set("server", server)
                          .SetFields(rejection.device())
                          .Set("missed", Json::Array(rejection.missed())));
      output.Print(absl::StrCat("\nRejected: ", DeviceLabel(rejection.device()),
                                name_servers ? " on " + Printable(server) : "", "\n"));
      for (const v1::MissedRequirement& missed : rejection.missed()) {
        output.Print(absl::StrCat("  ", Printable(missed.message()), "\n"));
      }
    }
  }
  output.json().Set("rejected", rejected);
}

class SelectCommand : public Command {
 public:
  Usage Describe() override {
    return {"select",
            "Rank the devices that meet some minimums, and say what the others miss",
            {{"--min-compute", "X.Y", "Compute capability", IntoVersion(compute_)},
             {"--min-memory", "SIZE", "Total memory, such as 40GiB", IntoBytes(memory_)},
             {"--min-multiprocessors", "N", "Multiprocessors", Into(multiprocessors_)},
             {"--min-threads-per-block", "N", "Threads in a block", Into(threads_)},
             {"--min-warp-size", "N", "Threads in a warp", Into(warp_size_)},
             {"--must-map-host-memory", "", "Kernels can address pinned host memory", Into(maps_)},
             {"--must-be-integrated", "", "It shares its memory with the host", Into(integrated_)}},
            "  gpugraph select --min-compute 9.0 --min-memory 40GiB\n"
            "  gpugraph select --min-compute 8.0 --json | jq -r '.devices[0].uuid'"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    const auto ask = [minimums = Minimums()](const client::Client& client) {
      return client.SelectDevice(minimums);
    };
    output.json().Set("devices", Json::Array());
    GG_ASSIGN_OR_RETURN(const Selections answers,
                        AskAll<v1::SelectDeviceResponse>(servers, output, ask));
    const std::vector<Answer<v1::Device>> matches = RankedMatches(answers);
    ReportDevices(matches, servers, output);
    if (matches.empty()) {
      output.Print("No device matches.\n");
      output.BadNews();
    }
    ReportRejections(answers, servers.addresses().size() > 1, output);
    ReportGpuProblems(answers, output);
    return absl::OkStatus();
  }

 private:
  v1::Requirements Minimums() const {
    v1::Requirements minimums;
    *minimums.mutable_min_compute_capability() = compute_;
    minimums.set_min_total_memory_bytes(memory_);
    minimums.set_min_multiprocessors(multiprocessors_);
    minimums.set_min_threads_per_block(threads_);
    minimums.set_min_warp_size(warp_size_);
    minimums.set_must_map_host_memory(maps_);
    minimums.set_must_be_integrated(integrated_);
    return minimums;
  }

  v1::Version compute_;
  uint64_t memory_ = 0;
  uint32_t multiprocessors_ = 0;
  uint32_t threads_ = 0;
  uint32_t warp_size_ = 0;
  bool maps_ = false;
  bool integrated_ = false;
};

}  // namespace

std::unique_ptr<Command> NewSelect() { return std::make_unique<SelectCommand>(); }

}  // namespace gpugraph::cli
