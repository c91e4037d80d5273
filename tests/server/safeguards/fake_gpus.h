// A fixture for tests of a daemon on the fake driver.
#pragma once

#include "tests/support/daemon/daemon.h"
#include "tests/support/paths.h"

namespace gpugraph::test {

class OnFakeGpus : public testing::Test {
 protected:
  void SetUp() override {
#ifndef GPUGRAPH_HAS_CUDA
    GTEST_SKIP() << "This build has no cuda device.";
#endif
  }

  static Daemon Start(const char* mode, std::vector<std::string> flags = {}) {
    return Daemon(std::move(flags), {{"LD_LIBRARY_PATH", ProgramPath("../share/fake_driver")},
                                     {"CUDA_VISIBLE_DEVICES", "0,1"},
                                     {"CUDA_FAKE_DRIVER", mode}});
  }
};

}  // namespace gpugraph::test
