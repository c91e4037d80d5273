// /api/v1/view and /api/v1/diff, for the daemon's graphs and for posted files.
#include <memory>
#include <utility>

#include "absl/strings/numbers.h"
#include "core/analysis/checks/checks.h"
#include "core/analysis/diff/diff.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/dot_dump/dot_dump.h"
#include "core/formats/recording/recording_file.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"
#include "server/http/json.h"
#include "server/http/routes.h"
#include "server/http/view_json.h"

namespace gpugraph::http {
namespace {

// A snapshot, and the record that caches its findings if it has one.
struct Source {
  GraphRecord::Copy copy;
  std::shared_ptr<GraphRecord> record;
};

absl::StatusOr<Source> FindSource(Registry& registry, const std::string& name) {
  GG_ASSIGN_OR_RETURN(const Registry::FoundGraph found, registry.FindGraph(name));
  if (!IsReadable(*found.graph)) {
    return absl::UnavailableError(absl::StrCat(Quote(name), " has no snapshot yet."));
  }
  Source source{found.graph->Latest(), found.graph};
  GG_RETURN_IF_ERROR(CheckViewable(*source.copy.snapshot));
  return source;
}

absl::StatusOr<Source> ReadSource(absl::string_view text, std::string file) {
  if (file.empty()) file = "upload";
  v1::SavedSnapshot saved;
  if (LooksLikeRecording(text)) {
    GG_ASSIGN_OR_RETURN(const RecordingFile read, ReadRecording(text, file));
    GG_ASSIGN_OR_RETURN(saved, read.recording.Extract(""));
  } else if (LooksLikeSavedSnapshot(text)) {
    GG_ASSIGN_OR_RETURN(saved, ReadSavedSnapshot(text, file));
  } else if (LooksLikeDot(text)) {
    GG_ASSIGN_OR_RETURN(*saved.mutable_snapshot(), ReadDotDump(text, file));
  } else {
    return Invalid(Quote(file), " is neither a DOT dump nor a saved snapshot nor a recording. ",
                   "For a graph file, use `gpugraph view`.");
  }
  Source source;
  source.copy.snapshot = std::make_shared<PackedSnapshot>(saved.snapshot().SerializeAsString());
  GG_RETURN_IF_ERROR(CheckViewable(*source.copy.snapshot));
  source.copy.timeline = std::make_shared<v1::Timeline>(std::move(*saved.mutable_timeline()));
  source.copy.info = saved.snapshot().info();
  return source;
}

std::string SourceJson(const Source& source) {
  const GraphRecord::Copy& copy = source.copy;
  const std::shared_ptr<const v1::Snapshot> snapshot = copy.snapshot->Unpack();
  const v1::CheckReport report =
      source.record == nullptr ? RunChecks(*snapshot) : *source.record->Findings().report;
  return ViewJson(*snapshot, copy.info, report, copy.timeline.get());
}

std::string ComparisonJson(const Source& before, const Source& after) {
  const std::pair sides(before.copy.snapshot->Unpack(), after.copy.snapshot->Unpack());
  return JsonObject()
      .Add("diff", DiffSnapshots(*sides.first, *sides.second))
      .Add("before", SourceJson(before))
      .Add("after", SourceJson(after))
      .Finish();
}

absl::StatusOr<Reply> GetView(Registry& registry, const Request& request) {
  GG_ASSIGN_OR_RETURN(const Source source, FindSource(registry, request.Parameter("name")));
  Reply reply{.version = source.copy.etag};
  if (!request.has_version(reply.version)) reply.body = SourceJson(source);
  return reply;
}

absl::StatusOr<Reply> GetDiff(Registry& registry, const Request& request) {
  GG_ASSIGN_OR_RETURN(const Source before, FindSource(registry, request.Parameter("before")));
  GG_ASSIGN_OR_RETURN(const Source after, FindSource(registry, request.Parameter("after")));
  Reply reply{.version = absl::StrCat(before.copy.etag, " ", after.copy.etag)};
  if (!request.has_version(reply.version)) reply.body = ComparisonJson(before, after);
  return reply;
}

absl::StatusOr<Reply> PostView(const Request& request) {
  GG_ASSIGN_OR_RETURN(const Source source, ReadSource(request.body, request.Parameter("file")));
  return Reply{SourceJson(source)};
}

absl::StatusOr<Reply> PostDiff(const Request& request) {
  size_t split = 0;
  if (!absl::SimpleAtoi(request.Parameter("before_bytes"), &split) || split > request.body.size()) {
    return Invalid("`before_bytes` must be the size of the first of the two files in the body.");
  }
  GG_ASSIGN_OR_RETURN(const Source before,
                      ReadSource(request.body.substr(0, split), request.Parameter("before")));
  GG_ASSIGN_OR_RETURN(const Source after,
                      ReadSource(request.body.substr(split), request.Parameter("after")));
  return Reply{ComparisonJson(before, after)};
}

}  // namespace

void AddViewRoutes(Registry& registry, Routes& routes) {
  routes.get["/api/v1/view"] = std::bind_front(GetView, std::ref(registry));
  routes.get["/api/v1/diff"] = std::bind_front(GetDiff, std::ref(registry));
  routes.max_body_bytes = registry.limits().file_bytes;
  routes.post["/api/v1/view"] = PostView;
  routes.post["/api/v1/diff"] = PostDiff;
}

}  // namespace gpugraph::http
