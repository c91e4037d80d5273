// run, show and profile with a private daemon, on a GPU if the host has one.
#include <gmock/gmock.h>

#include <fstream>

#include "absl/strings/str_cat.h"
#include "tests/client/cli/expectation.h"
#include "tests/client/cli/program.h"

namespace gpugraph::test {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

bool HostHasGpu() {
  static const bool has_gpu = Cli({"devices", "--json"}).Json()["devices"][0]["id"] != "cpu";
  return has_gpu;
}

class RunExample : public testing::TestWithParam<std::string> {};

TEST_P(RunExample, GivesWhatItsFirstLineExpects) {
  const json expected = Expectation(GetParam());
  if (expected.value("gpu", false) && !HostHasGpu()) GTEST_SKIP() << "It needs a GPU.";

  const json buffers = expected.value("buffers", json::object());
  std::vector<std::string> arguments = {"run", Example(GetParam()), "--json"};
  for (const auto& buffer : buffers.items()) arguments.push_back("--print=" + buffer.key());
  if (expected.contains("fault")) arguments.emplace_back("--trail");
  const Outcome run = Cli(arguments);
  SCOPED_TRACE(run.out + run.err);
  json got = run.Json();

  EXPECT_EQ(run.status, expected.contains("errors") || expected.contains("fault") ? 1 : 0);
  EXPECT_EQ(ErrorsIn(got["findings"]), ExpectedErrors(GetParam()));
  EXPECT_EQ(got["fault"]["node"], expected.value("fault", json()));
  for (const std::string count : {"nodes", "edges"}) {
    if (!expected.contains(count)) continue;
    EXPECT_EQ(got["summary"]["total_" + count], expected[count]);
  }
  for (const auto& buffer : buffers.items()) {
    EXPECT_THAT(got["buffers"][buffer.key()].get<std::vector<double>>(),
                testing::Pointwise(testing::DoubleNear(expected.value("within", 0.0)),
                                   buffer.value().get<std::vector<double>>()));
  }
}

INSTANTIATE_TEST_SUITE_P(Cli, RunExample, testing::ValuesIn(ExampleNames()),
                         [](const auto& info) { return info.param; });

TEST(Run, SetsVariablesPrintsRangesAndLabelsTheCpuDevice) {
  const Outcome run = Cli({"run", "--print", "out[1:3]", "--set", "a=-0.5", Example("axpy"),
                           "--device", "cpu", "--serial"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("ran once on the cpu device (not a GPU)"));
  EXPECT_THAT(run.out, HasSubstr("out[1:3] = [0.5, 0]\n"));
}

TEST(Run, RepeatsAndKeepsEveryValueExact) {
  const TempDir dir;
  const std::string file = dir.Write("g.yaml", R"(buffers:
  - {name: big, type: i64, data: [9007199254740990]}
  - {name: "odd \"one\"", type: f32, data: [0.1, .nan, -.inf]}
nodes: [{name: n, kernel: {function: increment, args: [big]}}])");
  const Outcome run =
      Cli({"run", file, "--repeat", "3", "--print", "big", "--print", "odd \"one\"", "--json"});
  EXPECT_THAT(run.out, HasSubstr(R"("buffers": {"big": [9007199254740993], )"
                                 R"("odd \"one\"": [0.1, "NaN", "-Infinity"]})"));
}

TEST(Run, StreamsLargeData) {
  constexpr int kCount = 140'000;  // 8 bytes each, so more than one chunk
  std::string text = "buffers:\n  - {name: x, type: i64, data: [&r [";
  for (int i = 0; i < 1000; ++i) absl::StrAppend(&text, i == 0 ? "" : ",", i);
  text += "]";
  for (int i = 1; i < kCount / 1000; ++i) text += ",*r";
  text += "]}\nnodes: [{name: n, kernel: {function: increment, args: [x]}}]";
  const TempDir dir;
  const Outcome run = Cli({"run", dir.Write("g.yaml", text), "--print", "x[139998:]"});
  EXPECT_THAT(run.out, HasSubstr("= [999, 1000]")) << run.err;
}

TEST(Run, AFaultWithoutTrailSuggestsIt) {
  const Outcome run = Cli({"run", Example("crash")});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, HasSubstr("--trail"));
}

TEST(Run, ATimeoutNamesTheNodeThatHangs) {
  const TempDir dir;
  const std::string file =
      dir.Write("g.yaml", "nodes: [{name: nap, kernel: {function: sleep, args: [100000000]}}]");
  const Outcome run = Cli({"run", file, "--timeout", "1s", "--trail", "--json"});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.Json()["fault"]["code"], "hang");
  EXPECT_EQ(run.Json()["fault"]["node"], "nap");
}

TEST(Run, NeverPutsTheCpuDeviceInAGpusPlace) {
  const Outcome absent = Cli({"run", Example("axpy"), "--device", "cuda:63", "--json"});
  EXPECT_EQ(absent.status, 1);
  EXPECT_FALSE(absent.Json().contains("launch"));
  const Outcome own = Cli({"run", Example("own_kernel"), "--device", "cpu"});
  EXPECT_EQ(own.status, 1);
  EXPECT_THAT(own.err, HasSubstr("need a GPU"));
}

TEST(Run, GivesTheWholeLogOfACompilerAtTheFilesLines) {
  if (!HostHasGpu()) GTEST_SKIP() << "It needs a GPU.";
  std::string text = "nodes: []\nmodules:\n  - name: m\n    source: |\n";
  for (int i = 0; i < 40; ++i) absl::StrAppend(&text, "      int v", i, " = undefined", i, ";\n");
  const TempDir dir;
  const Outcome run = Cli({"run", dir.Write("g.yaml", text)});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("undefined39"));
  EXPECT_THAT(run.err, testing::ContainsRegex("g.yaml.44"));
}

TEST(Show, ReadsAFileBackFromTheDeviceThatItIsGiven) {
  const Outcome show = Cli({"show", Example("heat"), "--device", "auto", "--json"});
  EXPECT_EQ(show.Json()["summary"]["info"]["origin"], "ORIGIN_BUILT");
  const Outcome refused = Cli({"show", Example("wait_in_body"), "--device", "auto"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("`pause`"));
}

TEST(Profile, TimesEachNodeAndWritesATrace) {
  const TempDir dir;
  const std::string trace = dir.path() / "trace.json";
  const Outcome profile =
      Cli({"profile", Example("two_readers"), "--launches", "3", "--trace", trace, "--json"});
  ASSERT_EQ(profile.status, 0) << profile.out;
  EXPECT_EQ(profile.Json()["profile"]["launches"], 3);
  EXPECT_EQ(profile.Json()["profile"]["nodes"].size(), 4);
  EXPECT_GE(json::parse(std::ifstream(trace))["traceEvents"].size(), 12);
}

}  // namespace
}  // namespace gpugraph::test
