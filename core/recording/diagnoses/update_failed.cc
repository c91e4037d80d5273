#include "core/recording/diagnoses/update_failed.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace gpugraph::recorder {

v1::Finding RefusalFinding(const Updated& updated, const v1::Diff& diff, Places& places) {
  constexpr int kMaxQuotedChanges = 3;
  std::string message = absl::StrCat("The update", places.At(updated.site), " was refused for ",
                                     AsUtf8(updated.refusal), ". ");
  if (!diff.can_update()) absl::StrAppend(&message, diff.update_obstacle(), " ");
  std::vector<std::string> nodes;
  for (int i = 0; i < std::min(diff.changes_size(), kMaxQuotedChanges); ++i) {
    absl::StrAppend(&message, i == 0 ? "The new graph differs: " : "", diff.changes(i).message(),
                    " ");
    nodes.insert(nodes.end(), diff.changes(i).nodes().begin(), diff.changes(i).nodes().end());
  }
  if (diff.changes_size() > kMaxQuotedChanges) {
    absl::StrAppend(&message, "There are ", Count(diff.changes_size(), "change"), " in all. ");
  }
  absl::StrAppend(&message, "The instance is as it was. Instantiate the new graph, or keep an ",
                  "instance for each shape.");
  return NewFinding("update-failed", v1::SEVERITY_WARNING, places.Of(updated.site), message, nodes);
}

}  // namespace gpugraph::recorder
