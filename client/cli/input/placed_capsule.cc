#include "client/cli/input/placed_capsule.h"

#include "absl/time/clock.h"
#include "client/cli/report/device_report.h"
#include "core/base/duration.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

// Each worker's own memory lies at other addresses.
constexpr int kTriesForAddresses = 3;

// Ever more rarely.
client::Capsule::Progress LoadProgress(const Output& output) {
  return
      [&output, start = absl::Now(), next = absl::Seconds(1)](uint64_t sent, uint64_t all) mutable {
        const absl::Duration elapsed = absl::Now() - start;
        if (elapsed < next) return;
        next = elapsed + std::clamp(elapsed / 2, absl::Seconds(1), absl::Seconds(30));
        output.Remark(absl::StrCat("gpugraph: Sent ", ByteSize(sent), " of ", ByteSize(all), "."));
      };
}

}  // namespace

PlacedCapsule::PlacedCapsule(client::Context holder, client::Capsule loaded,
                             const std::string& server)
    : context(std::move(holder)), capsule(std::move(loaded)) {
  capsule.graph().Release();
  label =
      absl::StrCat(DeviceLabel(context.device()), server.empty() ? "" : " on ", Printable(server));
  model = context.device().name();
}

absl::StatusOr<PlacedCapsule> PlacedCapsule::Load(const CapsuleFile& file, const Where& where,
                                                  Servers& servers, const Output& output) {
  if (!where.server.empty()) servers.Choose(where.server);
  GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
  for (int tries = 1;; ++tries) {
    GG_ASSIGN_OR_RETURN(const client::Context* made,
                        servers.CreateContext(where.device, where.measure_accesses));
    GG_ASSIGN_OR_RETURN(client::Context context, client.OpenContext(made->name()));
    absl::StatusOr<client::Capsule> loaded =
        client::Capsule::Load(context, file, LoadProgress(output));
    if (loaded.ok()) return PlacedCapsule(std::move(context), *std::move(loaded), where.server);
    if (DetailOf(loaded.status(), Detail::kReason) != kAddressesTaken ||
        tries == kTriesForAddresses) {
      return loaded.status();
    }
    GG_RETURN_IF_ERROR(context.Discard());
  }
}

absl::StatusOr<PlacedCapsule> PlacedCapsule::Find(const std::string& name, Servers& servers) {
  GG_ASSIGN_OR_RETURN(const ResourceName parts, ParseChildName(name, kGraphs));
  GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
  GG_ASSIGN_OR_RETURN(client::Context context, client.OpenContext(std::string(parts.context)));
  GG_ASSIGN_OR_RETURN(client::Graph graph, context.OpenGraph(std::string(parts.id)));
  return PlacedCapsule(std::move(context), client::Capsule(std::move(graph)), "");
}

absl::StatusOr<v1::StepCapsuleResponse> PlacedCapsule::Step(v1::StepCapsuleRequest request) {
  if (timeout) *request.mutable_timeout() = ToProto(*timeout);
  return capsule.Step(std::move(request));
}

absl::StatusOr<std::string> PlacedCapsule::Read(const v1::Operand& operand) {
  GG_ASSIGN_OR_RETURN(const client::Buffer buffer, context.OpenBuffer(operand.buffer()));
  return buffer.ReadBytes(operand.offset(), operand.size_bytes());
}

}  // namespace gpugraph::cli
