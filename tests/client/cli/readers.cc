#include "tests/client/cli/readers.h"

#include <google/protobuf/util/json_util.h>
#include <httplib.h>
#include <signal.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/base/spawn.h"

namespace gpugraph::test {
namespace {

// Protobuf's JSON leaves out what is empty, and that of --json does not.
std::vector<std::string> FindingLines(const nlohmann::json& report) {
  std::vector<std::string> lines;
  for (const nlohmann::json& finding : report.value("findings", nlohmann::json::array())) {
    std::string& line = lines.emplace_back();
    for (const char* key : {"code", "severity", "graph", "message"})
      line += finding.value(key, "") + " | ";
    for (const char* key : {"nodes", "places"})
      absl::StrAppend(&line, finding.value(key, nlohmann::json::array()).size(), " | ");
    absl::StrAppend(&line, finding.value("location", nlohmann::json::object()).value("line", 0));
  }
  std::ranges::sort(lines);
  return lines;
}

nlohmann::json ReportOf(const httplib::Result& reply) {
  EXPECT_TRUE(reply && reply->status == 200) << (reply ? reply->body : "no reply");
  return reply ? nlohmann::json::parse(reply->body).at("report") : nlohmann::json::object();
}

httplib::Client HttpClient(const std::string& url) {
  httplib::Client client(url.substr(0, url.find('/', std::size("http://"))));
  client.set_read_timeout(/*sec=*/60);
  return client;
}

bool RunPython(const std::string& python, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {python, "-B", "-c"});
  const auto pid = Spawn(
      arguments,
      {.environment = EnvironmentWith({"PYTHONPATH=" + ProgramPath("../share/python").string()})});
  return pid.ok() && AwaitExit(*pid) == 0;
}

// Empty if none can load the package.
const std::string& Python() {
  static const std::string found = [] {
    for (const char* python : {"/usr/bin/python3", "python3"}) {
      if (RunPython(python, {"import grpc, numpy, google.protobuf"})) return python;
    }
    return "";
  }();
  return found;
}

constexpr char kAskInPython[] = R"(
import sys, gpugraph
from google.protobuf.json_format import MessageToJson
_, address, name, report, saved = sys.argv
with gpugraph.connect(address) as client:
    graph = client.open_graph(name)
    open(report, "w").write(MessageToJson(graph.check()))
    graph.snapshot().save(saved)
)";

}  // namespace

bool EveryReader::LacksPython() { return Python().empty(); }

std::vector<std::string> EveryReader::TakeAnswerFrom(const std::string& graph) {
  const Outcome check = Cli({"check", graph, Server(), "--json"});
  findings_ = FindingLines(check.Json());
  status_ = check.status;
  const auto is_error = [](const std::string& line) {
    return absl::StrContains(line, "SEVERITY_ERROR");
  };
  EXPECT_EQ(status_, std::ranges::any_of(findings_, is_error) ? 1 : 0) << check.out;
  std::vector<std::string> codes = findings_;
  for (std::string& code : codes) code.resize(code.find(' '));
  return codes;
}

void EveryReader::Expect(const std::string& reader, const nlohmann::json& report) const {
  EXPECT_EQ(FindingLines(report), findings_) << reader;
}

void EveryReader::ExpectOfCommands(const std::string& graph) const {
  const std::string saved = folder_.path() / "saved.json";
  EXPECT_EQ(Cli({"show", graph, Server(), "--save", saved}).status, 0) << graph;
  for (const std::string& checked : {graph, saved}) {
    const Outcome check = Cli({"check", checked, Server(), "--json"});
    Expect(absl::StrCat("check ", checked, " of ", graph), check.Json());
    EXPECT_EQ(check.status, status_) << checked << " of " << graph;
  }
  Expect("draw " + graph, Cli({"draw", graph, Server(), "--format=dot", "--json"}).Json());
  Expect("POST of a snapshot of " + graph,
         ReportOf(HttpClient(daemon_.process->dashboard())
                      .Post("/api/v1/view", TextOf(saved), "application/octet-stream")));
  ExpectOfView(graph);
}

void EveryReader::ExpectOfView(const std::string& graph) const {
  RunningCli view({"view", graph, Server(), "--no-browser"});
  ASSERT_TRUE(Eventually([&] { return view.OutSoFar().ends_with("Ctrl-C.\n"); })) << graph;
  const std::string line = view.OutSoFar();
  Expect("view " + graph,
         ReportOf(
             HttpClient(line.substr(line.find("http://"))).Get("/api/v1/view?name=archive/view")));
  kill(view.pid(), SIGINT);
  view.Wait();
}

void EveryReader::ExpectOfFile(const std::string& path) {
  ExpectOfCommands(path);
  if (path.ends_with(".jsonl")) {
    Expect("POST of " + path,
           ReportOf(HttpClient(daemon_.process->dashboard())
                        .Post("/api/v1/view", TextOf(path), "application/octet-stream")));
  }
  ExpectOnServer(Cli({"upload", path, Server(), "--json"}).Json().at("resource_name"));
}

void EveryReader::ExpectOnServer(const std::string& name) {
  ExpectOfCommands(name);
  Expect("GET of " + name,
         ReportOf(HttpClient(daemon_.process->dashboard())
                      .Get("/api/v1/view", {{"name", name}}, httplib::Headers())));
  std::string json;
  ASSERT_TRUE(
      google::protobuf::util::MessageToJsonString(daemon_.client->Check(name).value(), &json).ok());
  Expect("CheckGraph of " + name, nlohmann::json::parse(json));

  if (LacksPython()) return;
  const std::string report = folder_.path() / "python-report.json";
  const std::string saved = folder_.path() / "python-saved.json";
  ASSERT_TRUE(RunPython(Python(), {kAskInPython, daemon_.process->address(), name, report, saved}));
  Expect("Python's check of " + name, nlohmann::json::parse(TextOf(report)));
  Expect("Python's snapshot of " + name, Cli({"check", saved, "--json"}).Json());
}

}  // namespace gpugraph::test
