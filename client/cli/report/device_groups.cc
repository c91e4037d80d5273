#include "client/cli/report/device_groups.h"

#include <algorithm>
#include <functional>
#include <map>

#include "absl/strings/str_join.h"
#include "client/cli/report/table.h"
#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

constexpr size_t kServersNamed = 3;

struct DeviceGroup {
  bool gpu = false;
  std::string name;
  std::string driver;
  uint64_t count = 0;
  // How many of its devices each server has.
  std::map<std::string, uint64_t> servers;
};

std::vector<DeviceGroup> GroupDevices(const std::vector<Answer<v1::ListDevicesResponse>>& hosts) {
  std::map<std::pair<std::string, std::string>, DeviceGroup> by_kind;
  for (const auto& [server, host] : hosts) {
    for (const v1::Device& device : host.devices()) {
      const bool gpu = device.kind() != v1::DEVICE_KIND_CPU;
      if (!gpu && host.devices_size() > 1) continue;
      const std::pair kind(gpu ? device.name() : "cpu", device.driver_version());
      DeviceGroup& group =
          by_kind.try_emplace(kind, DeviceGroup{gpu, kind.first, kind.second}).first->second;
      ++group.count;
      ++group.servers[server];
    }
  }
  std::vector<DeviceGroup> groups;
  groups.reserve(by_kind.size());
  for (auto& [kind, group] : by_kind) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater(), &DeviceGroup::count);
  return groups;
}

std::string FewOf(const std::vector<std::string>& servers) {
  const size_t named = std::min(servers.size(), kServersNamed);
  return absl::StrCat(
      absl::StrJoin(servers.begin(), servers.begin() + named, ", "),
      named < servers.size() ? " and " + Grouped(servers.size() - named) + " more" : "");
}

// A host that has lost one of its GPUs has the usual model and driver, but not the usual number.
std::string UnevenText(const DeviceGroup& group) {
  std::map<uint64_t, std::vector<std::string>, std::greater<>> by_count;
  for (const auto& [server, count] : group.servers) by_count[count].push_back(server);
  const auto usual =
      std::ranges::max_element(by_count, {}, [](const auto& entry) { return entry.second.size(); });
  std::string text;
  for (const auto& [count, servers] : by_count) {
    if (count == usual->first) continue;
    absl::StrAppend(&text, Printable(group.name), ": ", count, " on ", Printable(FewOf(servers)),
                    ", where the usual number is ", usual->first, ".\n");
  }
  return text;
}

}  // namespace

void ReportGroups(const std::vector<Answer<v1::ListDevicesResponse>>& hosts, Output& output) {
  Json list = Json::Array();
  std::vector<Row> rows = {{"DEVICES", "HOSTS", "NAME", "DRIVER", "SERVERS"}};
  std::string uneven;
  for (const DeviceGroup& group : GroupDevices(hosts)) {
    std::vector<std::string> servers;
    servers.reserve(group.servers.size());
    for (const auto& [server, count] : group.servers) servers.push_back(server);
    list.Append(JsonObject()
                    .Set("name", group.name)
                    .Set("driver_version", group.driver)
                    .Set("count", group.count)
                    .Set("servers", Json::Array(servers)));
    rows.push_back({Grouped(group.count), Grouped(servers.size()),
                    group.gpu ? group.name : "no usable GPU, only the cpu device",
                    group.gpu && group.driver.empty() ? "-" : group.driver, FewOf(servers)});
    uneven += UnevenText(group);
  }
  output.json().Set("groups", list);
  output.Print(absl::StrCat(TableText(std::move(rows)), uneven.empty() ? "" : "\n", uneven));
}

}  // namespace gpugraph::cli
