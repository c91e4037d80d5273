// Property tests with a fixed seed.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>
#include <utility>

namespace gpugraph::test {

// Runs a RapidCheck property `cases` times. A failure prints the shrunk counterexample.
template <typename Property>
void CheckProperty(int cases, Property&& property) {
  rc::detail::TestParams params;
  params.seed = 20261225;
  params.maxSuccess = cases;
  rc::detail::TestListenerAdapter quiet;
  const rc::detail::TestResult result = rc::detail::checkTestable(
      std::forward<Property>(property), rc::detail::TestMetadata{}, params, quiet);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace gpugraph::test
