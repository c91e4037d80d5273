#include "client/cli/device_report.h"

#include "client/cli/table.h"

namespace gpugraph::cli {
namespace {

std::string DottedVersion(const v1::Version& version) {
  return version.major() == 0 ? "" : absl::StrCat(version.major(), ".", version.minor());
}

Row DeviceRow(const std::string& server, const v1::Device& device) {
  const v1::Capabilities& has = device.capabilities();
  const bool cpu = device.kind() == v1::DEVICE_KIND_CPU;
  return {server,
          device.id(),
          cpu ? "not a GPU: host threads, built-in kernels only" : device.name(),
          DottedVersion(has.compute_capability()),
          has.total_memory_bytes() == 0 ? "" : ByteSize(has.total_memory_bytes()),
          cpu ? "" : absl::StrCat(has.multiprocessors()),
          device.driver_version(),
          DottedVersion(device.cuda_version()),
          device.uuid()};
}

}  // namespace

std::string DeviceLabel(const v1::Device& device) {
  if (device.kind() == v1::DEVICE_KIND_CPU) return "the cpu device (not a GPU)";
  return Printable(absl::StrCat(device.id(), " (", device.name(), ")"));
}

void ReportDevices(const std::vector<Answer<v1::Device>>& devices, const Servers& servers,
                   Output& output) {
  Json list = Json::Array();
  std::vector<Row> rows = {
      {"SERVER", "ID", "NAME", "COMPUTE", "MEMORY", "SMS", "DRIVER", "CUDA", "UUID"}};
  for (const auto& [server, device] : devices) {
    list.Append(JsonObject().Set("server", server).SetFields(device));
    rows.push_back(DeviceRow(servers.addresses().size() > 1 ? server : "", device));
  }
  output.json().Set("devices", list);
  if (!devices.empty()) output.Print(TableText(std::move(rows)));
}

}  // namespace gpugraph::cli
