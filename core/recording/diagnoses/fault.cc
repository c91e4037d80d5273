// fault: the device faulted, in a node, in a kernel outside graphs, or after a launch.
#include <algorithm>

#include "core/native/cuda_errors.h"
#include "core/recording/diagnoses/diagnosis.h"

namespace gpugraph::recorder {
namespace {

// It sorts last, so that a fault is listed after what may have caused it.
constexpr char kFaultKey[] = "~fault";

void SetFault(RecordedGraph& graph, v1::Finding finding) {
  finding.set_launch(graph.finished_launches + 1);
  graph.SetFinding(kFaultKey, std::move(finding));
}

class Fault final : public Diagnosis {
 public:
  using Diagnosis::Diagnosis;

  void OnFault(const Faulted& faulted) override {
    error_ = AsUtf8(faulted.error);
    if (const absl::string_view cause = native::OutsideCauseOf(error_); !cause.empty()) {
      return history_.AddProcessFinding(
          NewFinding("fault", v1::SEVERITY_ERROR, places_.Of(faulted.site),
                     absl::StrCat("The device failed (", error_, "). ", cause)));
    }
    const std::vector<Suspect> suspects = SuspectsOf(faulted);
    const bool by_address =
        native::IsOfWrongAddress(error_) || error_ == "CUDA_ERROR_MISALIGNED_ADDRESS";
    const bool sure =
        !suspects.empty() && (by_address ? suspects[0].bad != nullptr : !suspects[0].ended);
    if (faulted.could_see_more && !sure) history_.NoteUnclearFault();
    if (!suspects.empty()) return Blame(suspects);
    if (RecordedGraph* graph = LastLaunchedWithoutTrail()) {
      return SetFault(
          *graph,
          NewFinding("fault", v1::SEVERITY_ERROR, places_.Of(graph->site),
                     absl::StrCat("The device faulted (", error_, ") after launch ",
                                  Grouped(graph->launches), " of this graph, in the graph or in ",
                                  "other work since. `gpugraph diagnose` names the node.")));
    }
    history_.AddProcessFinding(NewFinding(
        "fault", v1::SEVERITY_ERROR, places_.Of(faulted.site),
        absl::StrCat("The device faulted (", error_, ") while no graph was seen to run. ",
                     "The program learnt of it",
                     faulted.site == 0 ? " later" : places_.At(faulted.site),
                     ", so look at the work that it had launched outside graphs before that. ",
                     "With CUDA_LAUNCH_BLOCKING=1 the faulting launch itself fails.")));
  }

 private:
  struct Suspect : History::Runner {
    bool ended = false;
    const SeenAccess* bad = nullptr;
  };

  RecordedGraph* LastLaunchedWithoutTrail() {
    RecordedGraph* last = nullptr;
    for (auto& [id, graph] : history_.graphs()) {
      if (graph.last_launch == nullptr || graph.leaves_trail ||
          history_.order().KnownToHost(graph.last_launch->stamp)) {
        continue;
      }
      if (last == nullptr || last->last_launch->serial < graph.last_launch->serial) last = &graph;
    }
    return last;
  }

  // Memory that the journal does not show, such as a module's variables, looks unallocated too. The
  // access that faults is among the last.
  const SeenAccess* BadAccessOf(const RunningKernel& kernel) {
    const auto bad = std::ranges::find_if(kernel.accesses, [&](const SeenAccess& access) {
      if (error_ == "CUDA_ERROR_MISALIGNED_ADDRESS")
        return access.address % std::max(access.size, 1U) != 0;
      return native::IsOfWrongAddress(error_) &&
             history_.memory().regions.Find(access.address) == nullptr &&
             std::ranges::none_of(history_.graphs(), [&](const auto& entry) {
               return entry.second.InGraphMemory(access.address);
             });
    });
    return bad == kernel.accesses.end() ? nullptr : &*bad;
  }

  // Those with a bad access, or else those that were running, or else the last that ran.
  std::vector<Suspect> SuspectsOf(const Faulted& faulted) {
    std::vector<Suspect> all;
    for (const Running& one : faulted.running) {
      const History::Runner runner = history_.Identify(one);
      if (runner.deed == nullptr ||
          (one.kernel.ended && history_.order().KnownToHost(runner.deed->stamp))) {
        continue;
      }
      // A marker and patches may both tell of a node.
      auto same = std::ranges::find_if(all, [&](const Suspect& other) {
        return other.deed == runner.deed && other.node == runner.node;
      });
      if (same == all.end()) same = all.insert(same, {runner, /*ended=*/true});
      same->ended &= one.kernel.ended;
      if (same->bad == nullptr) same->bad = BadAccessOf(one.kernel);
    }
    const auto weight = [](const Suspect& one) {
      const bool container =
          one.graph != nullptr && !native::BodiesOf(one.graph->nodes[one.node].work.node).empty();
      return std::tuple(one.bad != nullptr, !one.ended, !container);
    };
    if (all.empty()) return all;
    const auto most = weight(std::ranges::max(all, {}, weight));
    std::erase_if(all, [&](const Suspect& one) { return weight(one) < most; });
    return all;
  }

  // Sentences, as "It wrote 4 bytes that lie 16 B past the end of ...".
  std::string AccessText(const SeenAccess& access, v1::Finding& finding) {
    const ProgramMemory& memory = history_.memory();
    const std::string what = absl::StrCat("It ", access.how == Touch::kRead ? "read " : "wrote ",
                                          Count(access.size, "byte"));
    const auto at = [&](const Allocation& allocation) {
      AddPlace("allocated", places_.Of(allocation.made.site), finding);
      return absl::StrCat(" at offset ", Grouped(access.address - allocation.made.address), " of ",
                          Words(allocation));
    };
    if (access.address % std::max(access.size, 1U) != 0) {
      const AllocationPtr holder = memory.HolderOf(access.address);
      return absl::StrCat(what, holder == nullptr ? "" : at(*holder),
                          ", an address that is no multiple of ", access.size, ". ");
    }
    for (const AddressSpace* space : {&memory.blocks, &memory.regions}) {
      if (const AllocationPtr gone = space->FindMissed(access.address)) {
        const std::string where = at(*gone);
        AddPlace("freed", places_.Of(*gone->released_at), finding);
        return absl::StrCat(what, where, " and freed", places_.At(*gone->released_at), ". ");
      }
    }
    constexpr uint64_t kNearNull = 1 << 30;
    if (access.address < kNearNull) {
      return absl::StrCat(what, " at offset ", Grouped(access.address), " of a null pointer. ");
    }
    return absl::StrCat(what, " outside all allocations", NearestText(access.address, finding),
                        ". ");
  }

  // Of what the kernel was given, if it is a node, and else of all memory.
  std::string NearestText(uint64_t address, v1::Finding& finding) {
    const auto distance = [&](const Allocation& one) {
      return address < one.made.address ? one.made.address - address : address - one.end();
    };
    if (given_.empty()) {
      const AddressSpace& regions = history_.memory().regions;
      for (const AllocationPtr& one :
           {regions.Preceding(address), regions.Find(regions.NextStart(address))}) {
        if (one != nullptr) given_.push_back(*one);
      }
    }
    if (given_.empty()) return "";
    const Allocation nearest = std::ranges::min(given_, {}, distance);
    AddPlace("allocated", places_.Of(nearest.made.site), finding);
    return absl::StrCat(", ", ByteSize(distance(nearest)),
                        address < nearest.made.address ? " before " : " past the end of ",
                        Words(nearest), ", which is the nearest");
  }

  void NoteGiven(const RecordedGraph& graph, uint32_t node) {
    given_ = graph.GraphMemoryGivenTo(node);
    for (const Pointer& pointer : graph.nodes[node].work.pointers) {
      if (pointer.certain) given_.push_back(*pointer.holder());
    }
  }

  std::string NameOf(const Suspect& one) {
    if (one.graph != nullptr) return Quote(one.graph->NodeName(one.node));
    return absl::StrCat(one.deed->words, ", launched outside any graph",
                        places_.At(one.deed->how.site), ",");
  }

  void Blame(const std::vector<Suspect>& suspects) {
    const Suspect& first = suspects[0];
    const SiteId site =
        first.graph != nullptr ? first.graph->nodes[first.node].site : first.deed->how.site;
    v1::Finding finding = NewFinding("fault", v1::SEVERITY_ERROR, places_.Of(site), "");
    std::string message =
        absl::StrCat(NameOf(first),
                     first.ended && first.bad == nullptr ? " was the last kernel to run before"
                                                         : " was running when",
                     " the device faulted (", error_, ")");
    if (first.graph != nullptr) {
      absl::StrAppend(&message, ", in launch ", Grouped(first.graph->launches),
                      first.graph->launches > 1 ? " or one queued before it" : "");
      NoteGiven(*first.graph, first.node);
    }
    absl::StrAppend(&message, ". ", first.bad == nullptr ? "" : AccessText(*first.bad, finding));
    constexpr size_t kMaxOthers = 4;
    for (size_t i = 0; i < std::min(suspects.size(), 1 + kMaxOthers); ++i) {
      const Suspect& one = suspects[i];
      if (one.graph != nullptr && one.graph == first.graph)
        finding.add_nodes(one.graph->NodeName(one.node));
      if (i == 0) continue;
      absl::StrAppend(&message, "It could also be ", Who({one.deed, one.node}),
                      ", which was running too. ");
      AddPlace("running", places_.Of(SiteOf({one.deed, one.node})), finding);
    }
    if (first.graph != nullptr) absl::StrAppend(&message, "The nodes before it had finished. ");
    finding.set_message(Capitalised(message) + "Check the indexes and pointers that it gets.");
    first.graph != nullptr ? SetFault(*first.graph, std::move(finding))
                           : history_.AddProcessFinding(std::move(finding));
  }

  // A process faults once.
  std::string error_;
  std::vector<Allocation> given_;
};

}  // namespace

extern const MakeDiagnosis kFault = Make<Fault>;

}  // namespace gpugraph::recorder
