#include "server/daemon/flags.h"

#include <CLI/CLI.hpp>

namespace gpugraph {
namespace {

void AddArchiveFlags(CLI::App& app, DaemonFlags& flags) {
  constexpr int64_t kDay = 24 * 3600;
  const std::map<std::string, int64_t> units = {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", kDay}};
  app.add_option("--state-dir", flags.state_dir,
                 "Keep uploads and post-mortems here. Without it, nothing is on disk")
      ->type_name("DIR");
  app.add_option("--archive-retention", flags.archive_retention_seconds,
                 "How long the archive keeps a snapshot, such as 12h. By default, 30d")
      ->transform(CLI::AsNumberWithUnit(units, CLI::AsNumberWithUnit::UNIT_REQUIRED))
      ->check(CLI::Range(int64_t{1}, 36'500 * kDay))
      ->option_text("TIME");
  app.add_option("--archive-limit", flags.archive_limit_bytes,
                 "The most that the archive holds, such as 200MiB. By default, 1GiB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true))
      ->option_text("SIZE");
}

}  // namespace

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
  AddArchiveFlags(app, flags);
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
