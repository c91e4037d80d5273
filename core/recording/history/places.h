// The lines of the program that sites stand for.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/recording/journal/events.h"

namespace gpugraph::recorder {

// Chooses the program's own frame from a native stack, and names it.
using ResolveStack = std::function<v1::SourceLocation(const std::vector<Frame>&)>;

// A program's text as a protobuf string may hold it.
std::string AsUtf8(absl::string_view text);

class Places {
 public:
  explicit Places(ResolveStack resolve) : resolve_(std::move(resolve)) {}

  void Add(SiteSeen seen) {
    const SiteId id = seen.id;
    sites_[id] = {std::move(seen)};
  }
  // Empty if it is not known. Most sites are never asked for, so each is resolved only now.
  v1::SourceLocation Of(SiteId id);
  // " at app.py:12", " in main", or nothing.
  std::string At(SiteId id);

 private:
  struct Site {
    SiteSeen seen;
    std::optional<v1::SourceLocation> location;
  };

  ResolveStack resolve_;
  absl::flat_hash_map<SiteId, Site> sites_;
};

}  // namespace gpugraph::recorder
