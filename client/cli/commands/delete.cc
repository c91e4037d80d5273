// gpugraph delete
#include "absl/strings/match.h"
#include "client/cli/commands/command.h"
#include "client/cli/report/graph_list.h"
#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

class DeleteCommand : public Command {
 public:
  Usage Describe() override {
    return {"delete",
            "Remove an upload or a post-mortem from a server's archive",
            {{"NAME", "", "As `gpugraph list --archive` gives it", IntoUtf8(name_)}},
            "  gpugraph delete decode-v2 --server unix:/tmp/gpugraph.sock"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_RETURN_IF_ERROR(servers.Require("delete"));
    GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
    if (!absl::StrContains(name_, '/')) name_ = absl::StrCat(kArchiveParent, "/", name_);
    GG_RETURN_IF_ERROR(client.DeleteSnapshot(name_));
    output.json().Set("resource_name", name_);
    output.Print(absl::StrCat("Deleted ", Printable(name_), ".\n"));
    return absl::OkStatus();
  }

 private:
  std::string name_;
};

}  // namespace

std::unique_ptr<Command> NewDelete() { return std::make_unique<DeleteCommand>(); }

}  // namespace gpugraph::cli
