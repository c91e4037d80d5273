#include "core/base/wire_status.h"

#include "tests/support/status.h"

namespace gpugraph {
namespace {

TEST(WireStatus, CarriesEveryDetail) {
  absl::Status sent = InField("graph", InField("nodes", 2, InvalidField("kernel", "bad")));
  sent = With(With(sent, Detail::kNode, "ramp"), Detail::kRetry, "yes");
  sent = With(sent, Detail::kReason, kCompileFailed);
  EXPECT_THAT(sent, test::BlamesField("graph.nodes[2].kernel"));
  EXPECT_EQ(FromWire(ToWire(sent)), sent);
}

TEST(WireStatus, StaysUnderWhatGrpcDelivers) {
  const std::string huge(100'000, 'x');
  absl::Status status = Invalid(huge);
  for (Detail detail : {Detail::kField, Detail::kNode, Detail::kDriverLog}) {
    status = With(status, detail, huge);
  }
  const WireStatus wire = ToWire(status);
  EXPECT_LT(wire.details.size(), 4096);
  EXPECT_LE(wire.message.size(), 1000);
}

}  // namespace
}  // namespace gpugraph
