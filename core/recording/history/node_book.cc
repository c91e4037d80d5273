#include "core/recording/history/node_book.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace gpugraph::recorder {
namespace {

constexpr size_t kMaxOutsideWorks = 256;

RecordedGraph FailedCapture(const CaptureBegan& began, v1::Finding finding, Places& places) {
  RecordedGraph graph{.site = began.site, .capture_failed = true};
  AddPlace("began", places.Of(began.site), finding);
  graph.SetFinding("capture", std::move(finding));
  return graph;
}

// Allocations are no guide, as a pool puts many tensors in one. Its blocks are.
bool NameSameMemory(const Pointer& a, const Pointer& b) {
  if (a.region != b.region || a.block != b.block) return false;
  return a.block != nullptr || (a.address < b.address + b.size && b.address < a.address + a.size);
}

bool OnlyReads(const BoundWork& work, const Pointer& pointer) {
  if (std::holds_alternative<native::Copy>(work.node)) return pointer.argument == 0;
  const v1::KernelParameter* parameter =
      work.kernel == nullptr ? nullptr : work.Parameter(pointer.argument);
  return parameter != nullptr && parameter->kind() == v1::PARAMETER_KIND_CONST_POINTER;
}

bool IsWellFormed(const GraphCopy& copy) {
  for (uint32_t index = 0; index < copy.nodes.size(); ++index) {
    const CopiedNode& node = copy.nodes[index];
    if (node.parent > index) return false;
    if (node.parent != 0 &&
        node.body >= native::BodiesOf(copy.nodes[node.parent - 1].work.node).size()) {
      return false;
    }
  }
  return copy.nodes.size() <= kMaxNodes;
}

}  // namespace

void NodeBook::Note(NodeMade made) {
  MadeNode& node = nodes_[made.node];
  // New parameters leave a node where it was written.
  if (node.site == 0 || made.capture != 0)
    node = {.site = made.site, .nvtx_range = made.nvtx_range};
  node.work = binder_.Bind(std::move(made.work));
  const auto capture = captures_.find(made.capture);
  if (capture != captures_.end()) capture->second.nodes.push_back(made.node);
}

void NodeBook::Note(const NodeCloned& cloned) {
  const auto original = nodes_.find(cloned.original);
  if (original != nodes_.end()) nodes_.insert_or_assign(cloned.clone, MadeNode(original->second));
}

void NodeBook::Note(const NodesDestroyed& destroyed) {
  for (const Handle node : destroyed.nodes) nodes_.erase(node);
}

void NodeBook::Note(const CaptureBegan& began) {
  captures_[began.capture] = {began, memory_.last_ticket + 1};
}

void NodeBook::Note(RanOutside ran) {
  const auto found = captures_.find(ran.capture);
  if (found == captures_.end() || found->second.outside.size() >= kMaxOutsideWorks) return;
  Capture& capture = found->second;
  capture.outside.push_back({binder_.Bind(std::move(ran.work)), ran.site, capture.nodes.size()});
}

std::optional<RecordedGraph> NodeBook::Note(const CaptureRuined& ruined) {
  const auto found = captures_.find(ruined.capture);
  if (found == captures_.end() || std::exchange(found->second.ruined, true)) return std::nullopt;
  const CaptureBegan& began = found->second.began;
  const bool own = ruined.thread == began.thread;
  const std::string message = absl::StrCat(
      own ? "The capturing thread, " : "Another thread, ", ruined.thread, ", called ",
      Quote(ruined.call.substr(0, std::min(ruined.call.find("_v"), ruined.call.find("_pt")))),
      places_.At(ruined.site), ", which a capture does not allow (", AsUtf8(ruined.error), "). ",
      "That ruined the capture that ", own ? "" : absl::StrCat("thread ", began.thread, " "),
      "began", places_.At(began.site), ", after ", Count(found->second.nodes.size(), "node"),
      ", and its later calls fail only because of this one. ",
      own ? "Move the call out of the capture: it cannot wait for the device or read results back."
          : "Hold that thread back until the capture has ended.");
  return FailedCapture(
      began,
      NewFinding("capture-invalidated", v1::SEVERITY_ERROR, places_.Of(ruined.site), message),
      places_);
}

v1::Finding NodeBook::UnjoinedFinding(const CaptureEnded& ended) {
  const auto loose = ended.loose_ends.empty() ? nodes_.end() : nodes_.find(ended.loose_ends[0]);
  const bool known = loose != nodes_.end();
  return NewFinding(
      "unjoined-stream", v1::SEVERITY_ERROR, places_.Of(known ? loose->second.site : ended.site),
      absl::StrCat(
          "The capture ended", places_.At(ended.site), " while nothing waited for ",
          known ? loose->second.work.Words() + places_.At(loose->second.site) + ", on " : "",
          "another stream that had joined it, so there is no graph. ",
          "Before the end, make the capturing stream wait for that stream."));
}

// A library that sets itself up does so before the nodes that use the result, and mostly in memory
// that it has only just allocated.
void NodeBook::BlameNodes(const Capture& capture, const Outside& outside) {
  MadeNode* blamed = nullptr;
  MissedWork missed{outside.work.Words(), outside.site};
  for (size_t i = 0; i < capture.nodes.size(); ++i) {
    const auto node = nodes_.find(capture.nodes[i]);
    if (node == nodes_.end()) continue;
    const bool follows = i < outside.nodes_before;
    for (const Pointer& theirs : node->second.work.pointers) {
      for (const Pointer& ours : outside.work.pointers) {
        if (!NameSameMemory(ours, theirs) ||
            (OnlyReads(outside.work, ours) && OnlyReads(node->second.work, theirs)) ||
            (!follows && ours.holder()->made.ticket >= capture.first_ticket)) {
          continue;
        }
        const bool certain = follows && ours.certain && theirs.certain;
        // The nearest node before it tells most, and else the first after.
        if (blamed != nullptr && (!follows || (missed.certain && !certain))) continue;
        blamed = &node->second;
        missed.follows_node = follows;
        missed.certain = certain;
      }
    }
  }
  if (blamed != nullptr) blamed->missed.push_back(std::move(missed));
}

std::optional<RecordedGraph> NodeBook::Note(const CaptureEnded& ended) {
  const auto entry = captures_.extract(ended.capture);
  if (!entry || entry.mapped().ruined) return std::nullopt;
  const Capture& capture = entry.mapped();
  if (ended.unjoined) return FailedCapture(capture.began, UnjoinedFinding(ended), places_);
  if (ended.graph == 0) {
    return FailedCapture(
        capture.began,
        NewFinding("capture-invalidated", v1::SEVERITY_ERROR, places_.Of(ended.site),
                   absl::StrCat("The capture that began", places_.At(capture.began.site),
                                " gave no graph, though no call had failed.")),
        places_);
  }
  for (const Outside& outside : capture.outside) BlameNodes(capture, outside);
  empty_capture_.reset();
  if (capture.nodes.empty() && !capture.outside.empty()) {
    empty_capture_ = {ended.graph, {capture.outside[0].work.Words(), capture.outside[0].site}};
  }
  return std::nullopt;
}

void NodeBook::AddMissedFindings(Handle handle, RecordedGraph& graph) {
  const auto add = [&](const MissedWork& missed, const std::string& consequence,
                       const std::vector<std::string>& nodes) {
    graph.SetFinding(
        absl::StrCat("missed ", missed.site, " ", missed.words),
        NewFinding("missed-capture", missed.certain ? v1::SEVERITY_ERROR : v1::SEVERITY_WARNING,
                   places_.Of(missed.site),
                   absl::StrCat("During the capture, ", missed.words, places_.At(missed.site),
                                " ran on a stream outside it. ", consequence,
                                " Launch it on the capturing stream, or on one that waits for it."),
                   nodes));
  };
  if (graph.nodes.empty() && empty_capture_ && empty_capture_->first == handle) {
    add(empty_capture_->second, "Nothing ran inside it.", {});
  }
  for (uint32_t index = 0; index < graph.nodes.size(); ++index) {
    for (const MissedWork& missed : graph.nodes[index].missed) {
      const std::string name = graph.NodeName(index);
      add(missed,
          missed.follows_node
              ? absl::StrCat("It works on memory that ", Quote(name),
                             " uses before it, but it ran ",
                             "once, before that node ever did, and launches leave it out.")
              : absl::StrCat("It prepares memory that ", Quote(name), " uses, and launches leave ",
                             "it out. That is right only for a set-up that is needed once."),
          {name});
    }
  }
}

bool NodeBook::Fill(GraphCopy copy, RecordedGraph& graph) {
  if (!IsWellFormed(copy)) return false;
  const auto indexes = IndexesOf(copy);
  graph.defaults = std::move(copy.defaults);
  graph.nodes.assign(copy.nodes.size(), {});
  for (uint32_t index = 0; index < copy.nodes.size(); ++index) {
    CopiedNode& copied = copy.nodes[index];
    RecordedNode& node = graph.nodes[index];
    if (const auto made = nodes_.find(copied.handle); made != nodes_.end()) {
      static_cast<MadeNode&>(node) = made->second;
    }
    node.work = binder_.Bind(std::move(copied.work), &node.work);
    node.parent = copied.parent;
    node.body = copied.body;
    for (native::Dependency& dependency : copied.dependencies) {
      const auto from = indexes.find(dependency.node);
      if (from == indexes.end()) continue;
      dependency.node = from->second;
      node.dependencies.push_back(dependency);
    }
  }
  AddMissedFindings(copy.graph, graph);
  return true;
}

}  // namespace gpugraph::recorder
