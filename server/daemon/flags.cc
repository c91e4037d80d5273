#include "server/daemon/flags.h"

#include <CLI/CLI.hpp>

namespace gpugraph {

std::variant<DaemonFlags, int> ParseDaemonFlags(int argc, char** argv) {
  DaemonFlags flags;
  CLI::App app("Builds, launches and explains CUDA graphs for gRPC clients.", "gpugraphd");
  app.set_version_flag("--version", "gpugraphd " GPUGRAPH_VERSION);
  app.add_option("--listen", flags.listen,
                 "unix:PATH, or HOST:PORT on loopback. It repeats. By default, a socket in "
                 "$XDG_RUNTIME_DIR")
      ->type_name("ADDRESS")
      ->allow_extra_args(false);
  app.add_option("--http", flags.http, "Serve the dashboard, its API and /metrics, on loopback")
      ->type_name("HOST:PORT");
  app.add_option("--peers", flags.peers,
                 "Other daemons, whose devices the dashboard shows too. dns:NAME:PORT stands for "
                 "every address of NAME")
      ->type_name("ADDRESS,...")
      ->delimiter(',')
      ->needs("--http");
  app.add_flag("--expose-addresses", flags.expose_addresses,
               "Put the addresses of copies into snapshots");
  app.add_flag("--exit-with-parent", flags.exit_with_parent, "Stop when standard input ends");
  app.add_flag("--quiet", flags.quiet, "Do not log contexts");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return flags;
}

}  // namespace gpugraph
