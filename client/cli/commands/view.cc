// gpugraph view
#include <unistd.h>

#include <cstring>

#include "client/cli/commands/command.h"
#include "client/cli/input/load_graph.h"
#include "core/base/spawn.h"
#include "core/base/text.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"

namespace gpugraph::cli {
namespace {

// The id keeps a user's text out of the address.
constexpr absl::string_view kViewedId = "view";
constexpr absl::string_view kAnyLocalPort = "127.0.0.1:0";

// The browser outlives this command's Ctrl-C. On a host with none, xdg-open would list each one
// that it tried.
absl::Status OpenBrowser(const std::string& url) {
  return Spawn({"xdg-open", url},
               {.descriptors = {{STDOUT_FILENO, kNullDevice}, {STDERR_FILENO, kNullDevice}},
                .own_group = true})
      .status();
}

class ViewCommand : public Command {
 public:
  Usage Describe() override {
    return {"view",
            "Open a graph in the dashboard, until Ctrl-C",
            {GraphArgument(graph_),
             {"--no-browser", "", "Only print the address", Into(no_browser_)},
             {"--http", "HOST:PORT", "Where to serve it (default: a free port of 127.0.0.1)",
              Into(http_)}},
            "  gpugraph view model.dot\n"
            "  gpugraph view examples/graphs/race.yaml --no-browser --http 127.0.0.1:8080"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_ASSIGN_OR_RETURN(const auto daemon, Serve(servers));
    const std::string url = absl::StrCat(daemon->dashboard(), "#/graph?name=archive/", kViewedId);
    const std::string line = absl::StrCat("Showing it at ", url, " until Ctrl-C.\n");
    // The JSON object comes only at the end.
    if (output.as_json()) output.Remark(line);
    output.Print(line);
    if (const absl::Status opened = no_browser_ ? absl::OkStatus() : OpenBrowser(url);
        !opened.ok()) {
      output.Remark(absl::StrCat("Open it yourself: xdg-open: ", opened.message(), "."));
    }
    daemon->Wait();
    return daemon->Stop();
  }

 private:
  absl::StatusOr<std::unique_ptr<client::PrivateDaemon>> StartDaemon() const {
    auto daemon = client::PrivateDaemon::Start({"--quiet", "--http=" + http_});
    if (daemon.ok() || http_ == kAnyLocalPort) return daemon;
    // The daemon has said why on stderr. An address that it cannot take is bad usage.
    return Invalid("--http ", Quote(http_), ": ", daemon.status().message());
  }

  // The daemon exits with this process, so Ctrl-C has nothing to clean up.
  absl::StatusOr<std::unique_ptr<client::PrivateDaemon>> Serve(Servers& servers) const {
    GG_ASSIGN_OR_RETURN(LoadedGraph graph, LoadGraph(graph_, servers));
    GG_RETURN_IF_ERROR(FetchTimeline(graph, servers));
    ClearAddresses(graph.snapshot);
    GG_ASSIGN_OR_RETURN(auto daemon, StartDaemon());
    GG_ASSIGN_OR_RETURN(const client::Client client, client::Client::Connect(daemon->address()));
    GG_RETURN_IF_ERROR(client.UploadSnapshot(AsSaved(graph), std::string(kViewedId)).status());
    daemon->RemoveSocket();
    return daemon;
  }

  std::string graph_;
  std::string http_{kAnyLocalPort};
  bool no_browser_ = false;
};

}  // namespace

std::unique_ptr<Command> NewView() { return std::make_unique<ViewCommand>(); }

}  // namespace gpugraph::cli
