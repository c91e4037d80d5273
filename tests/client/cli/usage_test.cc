// What the program does before it needs a daemon.
#include <gmock/gmock.h>

#include "tests/client/cli/program.h"

namespace gpugraph::test {
namespace {

using ::testing::HasSubstr;

TEST(Usage, HelpListsCommandsAndTheirFlags) {
  const Outcome help = Cli({"--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("select"));
  EXPECT_THAT(Cli({"run", "--help"}).out, HasSubstr("--print BUFFER"));
  EXPECT_EQ(Cli({"help", "run"}).out, Cli({"run", "--help"}).out);
  EXPECT_EQ(Cli({"--version"}).out, "gpugraph " GPUGRAPH_VERSION "\n");
}

TEST(Usage, AMistakeExitsWith2AndNamesItsCauseInTextAndJson) {
  const std::string axpy = Example("axpy");
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes = {
      {{}, "Name a command"},
      {{"rnu", axpy}, "Did you mean `run`?"},
      {{"run"}, "FILE is required"},
      {{"run", axpy, axpy}, "one argument too many"},
      {{"run", "--repaet", "2", axpy}, "Did you mean `--repeat`?"},
      {{"run", axpy, "--repeat", "0"}, "--repeat: `0` is not a whole number from 1"},
      {{"run", axpy, "--timeout", "soon"}, "--timeout: `soon` is not a time"},
      {{"run", axpy, "--print", "otu"}, "Did you mean `out`?"},
      {{"run", axpy, "--print", "out[2:5]"}, "past the 4 elements"},
      {{"run", Example("scratch"), "--print", "tmp"}, "is graph memory"},
      {{"run", axpy, "--set", "b=1"}, "no variable `b`"},
      {{"run", axpy, "--set", "a=1,5"}, "`1,5` is not a number"},
      {{"run", axpy, "--keep"}, "--keep needs --server"},
      {{"run", Dump("two_streams")}, "is a DOT dump"},
      {{"show", "absent.yaml"}, "Cannot read absent.yaml"},
      {{"show", "absent"}, "add --server"},
      {{"show", Dump("resnet50"), "--device", "cpu"}, "only to a graph file"},
      {{"check", "absent.dot"}, "Cannot read absent.dot"},
      {{"diff", axpy}, "B is required"},
      {{"diff", axpy, "absent.yaml"}, "Cannot read absent.yaml"},
      {{"view", axpy, "--http", "nowhere"}, "--http `nowhere`"},
      {{"draw", axpy, "--format", "pdf"}, "`pdf` is not svg, png or dot"},
      {{"draw", axpy, "-o", "axpy.pdf"}, "add --format"},
      {{"draw", axpy, "-o", "absent/axpy.dot"}, "Cannot write absent/axpy.dot"},
      {{"select", "--min-memory", "40 gigs"}, "is not a size"},
      {{"select", "--min-compute", "sm_90"}, "is not a compute capability"},
      {{"devices", "--server", "nowhere"}, "unix:PATH or HOST:PORT"},
      {{"devices", "--hosts", "absent.txt"}, "Cannot read absent.txt"},
      {{"devices", "--deadline", "0"}, "is not a time"},
      {{"select", "--feature", "loops"}, "conditional-nodes"},
      {{"run", axpy, "--min-compute", "9"}, "needs --select"},
      {{"run", axpy, "--select", "--device", "cpu"}, "only one of"},
      {{"list", "--state", "sad"}, "timed-out"},
      {{"list", "--archive", "--context", "c"}, "only one of"},
      {{"watch"}, "needs --server"},
      {{"upload", axpy}, "needs --server"},
      {{"delete", "axpy"}, "needs --server"},
  };
  for (auto [arguments, cause] : mistakes) {
    SCOPED_TRACE(cause);
    const Outcome text = Cli(arguments);
    EXPECT_EQ(text.status, 2);
    EXPECT_EQ(text.out, "");
    EXPECT_THAT(text.err, HasSubstr(cause));
    arguments.emplace_back("--json");
    const Outcome json = Cli(arguments);
    EXPECT_EQ(json.status, 2);
    EXPECT_THAT(json.Json()["error"]["message"].get<std::string>(), HasSubstr(cause));
  }
}

TEST(Usage, ThePlannersErrorsPointIntoTheFile) {
  const TempDir dir;
  const std::string file = dir.Write("g.yaml", R"(buffers: [{name: x, type: i32, count: 4}]
nodes:
  - name: n
    kernel:
      function: fill
      args:
        - 1.5
        - x)");
  const Outcome run = Cli({"run", file});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr(file + ":7: "));
}

TEST(Usage, AServerThatIsNotThereExitsWith3) {
  const TempDir dir;
  const std::string address = "unix:" + (dir.path() / "none").string();
  EXPECT_EQ(Cli({"--server", address, "run", Example("axpy")}).status, 3);
  EXPECT_EQ(Cli({"show", "axpy", "--server", address}).status, 3);
  const Outcome list = Cli({"list", "--server", address, "--json"});
  EXPECT_EQ(list.status, 3);
  EXPECT_EQ(list.Json()["unreachable"][0]["server"], address);
}

TEST(Show, ReadsADumpWithNumbersAsNumbers) {
  const Outcome show = Cli({"show", Dump("two_streams"), "--json"});
  EXPECT_EQ(show.status, 0);
  nlohmann::json json = show.Json();
  EXPECT_GT(json["snapshot"]["nodes"].size(), 0);
  EXPECT_EQ(json["summary"]["total_nodes"], json["snapshot"]["nodes"].size());
  EXPECT_EQ(json["summary"]["total_edges_with_data"], 0);
}

}  // namespace
}  // namespace gpugraph::test
