#include "client/cli/input/load_graph.h"

#include <unistd.h>

#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "client/cli/input/load_program.h"
#include "client/cli/report/graph_list.h"
#include "client/cli/report/program_report.h"
#include "client/cli/report/recording_report.h"
#include "client/cpp/diagnostics.h"
#include "core/base/capsule_file.h"
#include "core/base/file.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"
#include "core/capsule/check.h"
#include "core/findings/fault_finding.h"
#include "core/findings/report.h"
#include "core/formats/dot_dump/dot_dump.h"
#include "core/formats/recording/recording_file.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"
#include "core/plan/offline_plan.h"
#include "core/programs/labels.h"
#include "core/snapshot/summary.h"

namespace gpugraph::cli {
namespace {

constexpr size_t kMaxInputBytes = size_t{1} << 30;

// The extension counts too, so that an empty or damaged dump is refused as a dump.
bool IsDump(const std::string& path, absl::string_view text) {
  return absl::EndsWithIgnoreCase(path, ".dot") || LooksLikeDot(text);
}

absl::Status LowerByVariable(const char* name, uint64_t& limit) {
  const char* text = std::getenv(name);
  if (text == nullptr) return absl::OkStatus();
  uint64_t wanted = 0;
  if (!absl::SimpleAtoi(text, &wanted) || wanted > limit) {
    return Invalid(name, " takes a number of at most ", limit, ".");
  }
  limit = wanted;
  return absl::OkStatus();
}

absl::StatusOr<GraphFile> ParseWithinLimits(absl::string_view text, const std::string& path) {
  GraphFileLimits limits;
  GG_RETURN_IF_ERROR(LowerByVariable("GPUGRAPH_MAX_GRAPH_FILE_BYTES", limits.bytes));
  GG_RETURN_IF_ERROR(LowerByVariable("GPUGRAPH_MAX_ALIASED_VALUES", limits.aliased_values));
  return ParseGraphFile(text, path, limits);
}

absl::StatusOr<LoadedGraph> Choose(Recording recording, const std::string& name,
                                   const std::string& which) {
  const std::string warnings = RecordingWarnings(recording);
  if (!warnings.empty()) Output(/*as_json=*/false).Remark(warnings);
  absl::StatusOr<v1::SavedSnapshot> saved = recording.Extract(which);
  if (!saved.ok()) return Invalid(Printable(name), ": ", saved.status().message());
  return LoadedGraph{.snapshot = std::move(*saved->mutable_snapshot()),
                     .recording = std::move(recording),
                     .chosen = !which.empty(),
                     .timeline = std::move(*saved->mutable_timeline())};
}

absl::StatusOr<LoadedGraph> LoadFromRecording(const std::string& text, const std::string& path,
                                              const std::string& which) {
  GG_ASSIGN_OR_RETURN(RecordingFile file, ReadRecording(text, path));
  return Choose(std::move(file.recording), path, which);
}

absl::StatusOr<LoadedGraph> LoadProgram(const client::Client& client, v1::GetProgramResponse found,
                                        const std::string& which) {
  const v1::Program& program = found.program();
  GG_ASSIGN_OR_RETURN(Recording recording, FetchRecording(client, program));
  LoadedGraph graph;
  // Its state is worth telling all the same.
  if (which.empty() && found.detail().graphs().empty() && recording.graphs().empty()) {
    graph.snapshot = ProcessStandIn({});
    *graph.snapshot.mutable_observations()->mutable_report() = recording.Check();
    AddGap("The program has made no graph.",
           *graph.snapshot.mutable_observations()->mutable_report());
    graph.recording = std::move(recording);
  } else {
    GG_ASSIGN_OR_RETURN(graph, Choose(std::move(recording), program.name(), which));
  }
  graph.server = client.address();
  graph.resource_name = program.name();
  graph.uid = program.uid();
  graph.program_graph = which.substr(0, which.find('@'));
  graph.program = std::move(found);
  return graph;
}

absl::StatusOr<LoadedGraph> LoadFromServer(const std::string& name, Servers& servers) {
  GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
  const auto found = client::ReadSummary(client.connection(), client::Ref(name, 0));
  const bool mistyped_path =
      absl::IsInvalidArgument(found.status()) && absl::StrContains(name, '/');
  if (absl::IsNotFound(found.status()) || mistyped_path) {
    for (const size_t hash : {name.size(), std::min(name.rfind('#'), name.size())}) {
      GG_ASSIGN_OR_RETURN(auto program, FindProgram(client, name.substr(0, hash)));
      if (program)
        return LoadProgram(client, *std::move(program),
                           name.substr(std::min(hash + 1, name.size())));
    }
    if (IsProgramName(name)) return client.GetProgram(name).status();
    return WithMessage(found.status(), absl::StrCat("There is no file ", Quote(name), ". ",
                                                    found.status().message()));
  }
  GG_RETURN_IF_ERROR(found.status());
  const v1::Graph& entry = found->graph();
  std::optional<v1::GetProgramResponse> program;
  if (!entry.program().empty()) {
    GG_ASSIGN_OR_RETURN(program, client.GetProgram(entry.program()));
  }
  if (program && entry.program_graph().empty()) {
    GG_ASSIGN_OR_RETURN(LoadedGraph upload, LoadProgram(client, *std::move(program), ""));
    upload.resource_name = entry.name();
    return upload;
  }
  LoadedGraph graph{.server = client.address(),
                    .resource_name = entry.name(),
                    .uid = entry.uid(),
                    .program = std::move(program),
                    .program_graph = entry.program_graph(),
                    .live = entry.context_state() == v1::CONTEXT_STATE_READY};
  GG_ASSIGN_OR_RETURN(
      graph.snapshot,
      client::ReadSnapshot(client.connection(), client::Ref(entry.name(), 0, entry.uid())));
  if (graph.live || graph.snapshot.has_observations()) return graph;
  v1::Fault fault = entry.archived().fault();
  if (!entry.has_archived()) {
    GG_ASSIGN_OR_RETURN(const ResourceName parts, ParseChildName(entry.name(), kGraphs));
    GG_ASSIGN_OR_RETURN(
        const v1::Context context,
        client::ReadContext(client.connection(), std::string(parts.context), entry.uid()));
    fault = context.fault();
  }
  CopyFaultInto(entry, fault, graph.snapshot);
  return graph;
}

// A program is named after its script or its executable, which may well lie in this folder.
bool IsProgramsOwnFile(const std::string& argument, const Servers& servers) {
  if (servers.addresses().empty() || !IsUtf8(argument) || absl::StrContains(argument, '/'))
    return false;
  const std::filesystem::path path = argument.substr(0, argument.rfind('#'));
  return path.extension() == ".py" || path.extension() == ".sh" ||
         (!path.has_extension() && access(path.c_str(), X_OK) == 0);
}

// For FILE#graph2, where no file has that whole name.
std::optional<absl::StatusOr<LoadedGraph>> LoadChosenGraph(const std::string& argument) {
  const size_t hash = argument.rfind('#');
  if (hash == std::string::npos) return std::nullopt;
  const std::string path = argument.substr(0, hash);
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxRecordingBytes);
  if (!text.ok()) return std::nullopt;
  if (!LooksLikeRecording(*text)) return Invalid(Printable(path), " is not a recording.");
  return LoadFromRecording(*text, path, argument.substr(hash + 1));
}

absl::StatusOr<LoadedGraph> LoadFromCapsule(const std::string& path) {
  GG_ASSIGN_OR_RETURN(const CapsuleFile file, CapsuleFile::Open(path));
  GG_RETURN_IF_ERROR(capsule::CheckCapsule(file.index()));
  return LoadedGraph{.snapshot = file.index().snapshot()};
}

absl::StatusOr<LoadedGraph> LoadFromText(const std::string& text, const std::string& path) {
  if (LooksLikeRecording(text)) return LoadFromRecording(text, path, "");
  LoadedGraph graph;
  if (LooksLikeSavedSnapshot(text)) {
    GG_ASSIGN_OR_RETURN(v1::SavedSnapshot saved, ReadSavedSnapshot(text, path));
    graph.snapshot = std::move(*saved.mutable_snapshot());
    graph.timeline = std::move(*saved.mutable_timeline());
  } else if (IsDump(path, text)) {
    GG_ASSIGN_OR_RETURN(graph.snapshot, ReadDotDump(text, path));
  } else {
    GG_ASSIGN_OR_RETURN(graph.file, ParseWithinLimits(text, path));
    GG_ASSIGN_OR_RETURN(graph.snapshot, PlanFile(*graph.file));
  }
  return graph;
}

}  // namespace

void TellMainGraph(const LoadedGraph& graph, const std::string& path) {
  if (!graph.recording || graph.chosen || graph.recording->graphs().size() < 2) return;
  Output(/*as_json=*/false)
      .Remark(absl::StrCat("gpugraph: Of its ", graph.recording->graphs().size(),
                           " graphs, the main one is ", path, "#", graph.snapshot.info().name(),
                           "."));
}

absl::StatusOr<LoadedGraph> LoadGraph(const std::string& argument, Servers& servers) {
  GG_ASSIGN_OR_RETURN(LoadedGraph graph, LoadWhole(argument, servers));
  TellMainGraph(graph, argument);
  return graph;
}

absl::StatusOr<LoadedGraph> LoadWhole(const std::string& argument, Servers& servers) {
  if (IsCapsuleFile(argument)) return LoadFromCapsule(argument);
  if (IsProgramsOwnFile(argument, servers)) return LoadFromServer(argument, servers);
  const absl::StatusOr<std::string> text = ReadFile(argument, kMaxInputBytes);
  std::error_code ignored;
  if (absl::IsNotFound(text.status()) || std::filesystem::is_directory(argument, ignored)) {
    if (auto chosen = LoadChosenGraph(argument)) return *std::move(chosen);
    if (!servers.addresses().empty() && IsUtf8(argument)) return LoadFromServer(argument, servers);
    if (!std::filesystem::path(argument).has_extension()) {
      return WithMessage(text.status(), absl::StrCat(text.status().message(),
                                                     " For a graph on a server, add --server."));
    }
  }
  GG_RETURN_IF_ERROR(text.status());
  return LoadFromText(*text, argument);
}

absl::StatusOr<LoadedGraph> LoadFromFile(const std::string& path) {
  if (IsCapsuleFile(path)) return LoadFromCapsule(path);
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxInputBytes);
  if (!text.ok()) return LoadChosenGraph(path).value_or(text.status());
  GG_ASSIGN_OR_RETURN(LoadedGraph graph, LoadFromText(*text, path));
  TellMainGraph(graph, path);
  return graph;
}

bool IsOnServer(const std::string& argument, const Servers& servers) {
  const auto is_file = [](const std::string& path) {
    std::error_code none;
    return std::filesystem::exists(path, none) && !std::filesystem::is_directory(path, none);
  };
  return IsProgramsOwnFile(argument, servers) ||
         (!servers.addresses().empty() && IsUtf8(argument) && !is_file(argument) &&
          !is_file(argument.substr(0, argument.rfind('#'))));
}

absl::StatusOr<Recording> LoadRecording(const std::string& argument, Servers& servers) {
  if (IsOnServer(argument, servers)) {
    GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
    GG_ASSIGN_OR_RETURN(const v1::GetProgramResponse found, client.GetProgram(argument));
    return FetchRecording(client, found.program());
  }
  GG_ASSIGN_OR_RETURN(const std::string text, ReadFile(argument, kMaxRecordingBytes));
  if (!LooksLikeRecording(text)) {
    return Invalid(Printable(argument), " is not a recording. `gpugraph record` makes one.");
  }
  GG_ASSIGN_OR_RETURN(RecordingFile file, ReadRecording(text, argument));
  return std::move(file.recording);
}

absl::Status FetchTimeline(LoadedGraph& graph, Servers& servers) {
  if (graph.resource_name.empty() || graph.recording) return absl::OkStatus();
  GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
  v1::GetProfileRequest request;
  *request.mutable_snapshot() = client::Ref(graph.resource_name, 0, graph.uid);
  request.set_include_timeline(true);
  auto reply = client.connection().Call(&client::DiagnosticStub::GetProfile, request);
  if (reply.ok()) graph.timeline = std::move(*reply->mutable_timeline());
  return absl::IsNotFound(reply.status()) ? absl::OkStatus() : reply.status();
}

v1::SavedSnapshot AsSaved(const LoadedGraph& graph) {
  v1::SavedSnapshot saved;
  saved.set_gpugraph_snapshot_version(kSavedSnapshotVersion);
  *saved.mutable_snapshot() = graph.snapshot;
  if (!graph.timeline.launches().empty()) *saved.mutable_timeline() = graph.timeline;
  return saved;
}

absl::Status SaveGraph(const LoadedGraph& graph, const std::string& path, Output& output) {
  GG_RETURN_IF_ERROR(WriteFile(path, SavedSnapshotText(AsSaved(graph))));
  output.json().Set("saved", path);
  output.Print(absl::StrCat("\nSaved the snapshot",
                            graph.timeline.launches().empty() ? "" : " and its timings", " as ",
                            Printable(path), ".\n"));
  return absl::OkStatus();
}

absl::Status CheckNotTheInput(const std::string& output, const std::string& input) {
  std::error_code either_is_missing;
  if (!std::filesystem::equivalent(output, input, either_is_missing) &&
      !std::filesystem::equivalent(output, input.substr(0, input.rfind('#')), either_is_missing)) {
    return absl::OkStatus();
  }
  return Invalid("Writing ", Printable(output), " would overwrite the graph. Choose another name.");
}

JsonObject GraphJson(const LoadedGraph& graph) {
  JsonObject json;
  json.Set("summary", Summarize(graph.snapshot));
  if (!graph.resource_name.empty()) json.Set("resource_name", graph.resource_name);
  AddFaultJson(graph.snapshot.observations().report(), json);
  if (graph.recording) AddRecordingJson(*graph.recording, json);
  if (graph.program) {
    Json programs = Json::Array();
    programs.Append(ResourceJson(graph.server, graph.program->program())
                        .Set("detail", graph.program->detail()));
    json.Set("programs", programs);
  }
  if (graph.recording) json.Set("odd_ranks", Json::Array(PartsOf(*graph.recording).odd_ranks()));
  return json;
}

std::string LabelOf(const LoadedGraph& graph) {
  if (!graph.recording) return "";
  const Recording::Graph* found = graph.recording->FindGraph(graph.snapshot.info().name());
  if (found == nullptr) return "";
  return LabelsOf(*graph.recording)[found - graph.recording->graphs().data()].Text();
}

std::string StateText(const LoadedGraph& graph) {
  if (graph.program) return JobText({{graph.program->program(), graph.program->detail()}});
  const v1::SnapshotInfo& info = graph.snapshot.info();
  if (!info.stale()) return "";
  return absl::StrCat("The snapshot of ", Quote(info.name()), " is stale. ",
                      Printable(info.stale_reason()), "\n\n");
}

std::string RanksText(const LoadedGraph& graph) {
  if (graph.program) return RanksText({{graph.program->program(), graph.program->detail()}});
  return graph.recording ? RanksText(PartsOf(*graph.recording)) : "";
}

absl::StatusOr<GraphFile> LoadGraphFile(const std::string& path) {
  if (IsCapsuleFile(path))
    return Invalid(Printable(path), " is a capsule. `gpugraph replay` runs it.");
  GG_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxGraphFileBytes));
  const char* kind = LooksLikeRecording(text)       ? "recording"
                     : LooksLikeSavedSnapshot(text) ? "saved snapshot"
                     : IsDump(path, text)           ? "DOT dump"
                                                    : nullptr;
  if (kind == nullptr) return ParseWithinLimits(text, path);
  return Invalid(Printable(path), " is a ", kind,
                 ", which holds no code or data to run. show, check, diff and draw take it.");
}

absl::StatusOr<v1::Snapshot> PlanFile(const GraphFile& file) {
  absl::StatusOr<v1::Snapshot> plan = PlanOffline(file.spec);
  if (!plan.ok()) return file.Locate(plan.status());
  return plan;
}

}  // namespace gpugraph::cli
