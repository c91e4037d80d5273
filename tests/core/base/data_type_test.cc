#include "core/base/data_type.h"

#include "tests/support/status.h"
#include "tests/support/text_proto.h"

namespace gpugraph {
namespace {

using test::FailsWith;

absl::StatusOr<v1::Scalar> Convert(const std::string& text, v1::DataType type) {
  return ConvertScalar(test::Parse<v1::Scalar>(text), type);
}

TEST(DataType, KeepsLargeIntegersExact) {
  ASSERT_OK_AND_ASSIGN(auto scalar, Convert("integer: 9007199254740993", v1::DATA_TYPE_I64));
  EXPECT_EQ(ScalarText(ScalarFromBits(ScalarBits(scalar), scalar.type())), "9007199254740993");
}

TEST(DataType, PrintsFloatsShortest) {
  ASSERT_OK_AND_ASSIGN(auto scalar, Convert("real: 0.1", v1::DATA_TYPE_F32));
  EXPECT_EQ(ScalarText(scalar), "0.1");
  EXPECT_EQ(ScalarBits(scalar), 0x3DCCCCCD);
}

TEST(DataType, RefusesWhatDoesNotFit) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(Convert("real: 0.5", v1::DATA_TYPE_I32), FailsWith(kInvalid, "whole number"));
  EXPECT_THAT(Convert("real: nan", v1::DATA_TYPE_I32), FailsWith(kInvalid, "whole number"));
  EXPECT_THAT(Convert("integer: 256", v1::DATA_TYPE_U8), FailsWith(kInvalid, "does not fit"));
  EXPECT_THAT(Convert("integer: -1", v1::DATA_TYPE_U64), FailsWith(kInvalid, "does not fit"));
  EXPECT_THAT(Convert("real: 1e39", v1::DATA_TYPE_F32), FailsWith(kInvalid, "does not fit"));
  EXPECT_OK(Convert("real: 3.4028235e38", v1::DATA_TYPE_F32));
  EXPECT_OK(Convert("real: inf", v1::DATA_TYPE_F32));
}

TEST(DataType, ReadsNamesInAnyCase) {
  EXPECT_EQ(ParseType("F64").value(), v1::DATA_TYPE_F64);
  EXPECT_FALSE(ParseType("unspecified").ok());
}

}  // namespace
}  // namespace gpugraph
