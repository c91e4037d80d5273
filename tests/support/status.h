// Assertions on absl::Status and absl::StatusOr.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "absl/status/statusor.h"
#include "core/base/error.h"

namespace gpugraph::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches a failure with this code whose message holds `text`.
MATCHER_P2(FailsWith, code, text, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status;
  return status.code() == code && status.message().find(text) != std::string::npos;
}

// Matches a failure that blames exactly this field of the request.
MATCHER_P(BlamesField, field, "") {
  *result_listener << StatusOf(arg);
  return DetailOf(StatusOf(arg), Detail::kField) == field;
}

}  // namespace gpugraph::test

#define ASSERT_OK(expression) ASSERT_EQ(::gpugraph::test::StatusOf(expression), absl::OkStatus())
#define EXPECT_OK(expression) EXPECT_EQ(::gpugraph::test::StatusOf(expression), absl::OkStatus())

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSERT_OK_AND_ASSIGN(target, expression)    \
  auto GG_CONCAT(result_, __LINE__) = (expression); \
  ASSERT_OK(GG_CONCAT(result_, __LINE__));          \
  target = *std::move(GG_CONCAT(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
