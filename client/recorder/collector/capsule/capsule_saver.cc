#include "client/recorder/collector/capsule/capsule_saver.h"

#include <deque>
#include <future>

#include "client/recorder/collector/capsule/capsule_index.h"
#include "client/recorder/collector/capsule/capsule_out.h"
#include "core/base/capsule_file.h"
#include "core/base/checksum.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/capsule/check.h"
#include "core/capsule/pieces.h"

namespace gpugraph::recorder {
namespace {

constexpr char kOthersRun[] =
    "Other work of the program may have been running on the device, and changing the same memory.";

// One capsule, from the hold before its launch to the hold after it.
class Saving {
 public:
  Saving(const CapsuleOptions& options, HoldLine& line, History& history,
         const RecordedGraph& graph)
      : options_(options), line_(line), history_(history), graph_(graph), out_(options.path) {}

  absl::Status BeforeLaunch() {
    GG_RETURN_IF_ERROR(obstacles_.ToStatus());
    const AwaitDevice::Answer device = line_.Ask(AwaitDevice{});
    if (!device.error.empty()) {
      return Invalid("The device had faulted before it (", AsUtf8(device.error),
                     "). Choose an earlier launch.");
    }
    if (!device.ended) return Invalid("The work before it did not end within 10 s.");
    others_run_ = device.others_run;
    memory_.emplace(graph_, history_.memory().regions, device.shared, line_, obstacles_);
    GG_RETURN_IF_ERROR(out_.Begin());
    GG_RETURN_IF_ERROR(SaveCode());
    memory_->FollowNodes(options_.whole);
    GG_RETURN_IF_ERROR(SaveMemory());
    CompleteIndex(graph_, saved_, history_, index_);
    for (const std::string& doubt : memory_->Doubts()) index_.add_doubts(doubt);
    index_.set_gpugraph_capsule_version(kCapsuleVersion);
    index_.set_launch(graph_.launches);
    return capsule::CheckCapsule(index_);
  }

  void AfterLaunch() {
    const AwaitDevice::Answer device = line_.Ask(AwaitDevice{});
    const std::string error = AsUtf8(device.error);
    if (others_run_ || device.others_run) index_.add_doubts(kOthersRun);
    if (device.refused) {
      index_.set_unfinished(absl::StrCat("In the program, CUDA refused the launch (", error, ")."));
    } else if (!error.empty()) {
      index_.set_fault(error);
      index_.set_unfinished(absl::StrCat("In the program, this launch faulted (", error, ")."));
    } else if (!device.ended || !ChecksumAgain().ok()) {
      index_.set_unfinished(line_.broken() ? "The program ended during this launch."
                            : device.ended
                                ? "The program's memory could not be read afterwards."
                                : "In the program, this launch did not end within 10 s.");
    }
  }

  absl::StatusOr<std::string> Finish(const std::string& program) {
    index_.set_program(program);
    GG_RETURN_IF_ERROR(out_.Finish(index_));
    return absl::StrCat("Saved launch ", Grouped(graph_.launches), " of ", graph_.name, " in ",
                        Printable(options_.path), ": ", ByteSize(capsule::MemoryBytes(index_)),
                        " of memory and ", ByteSize(capsule::CodeBytes(index_)), " of code, in ",
                        ByteSize(out_.size()), ". It holds the program's data.",
                        index_.unfinished().empty() ? "" : " ", index_.unfinished());
  }

 private:
  // What a thread has made of one piece.
  struct Done {
    // -1 for code.
    int region = -1;
    uint64_t checksum = 0;
    std::string packed;
    std::vector<uint64_t> pointed_to;
  };

  absl::Status SaveCode() {
    absl::flat_hash_map<Handle, FindCode::Answer> found;
    absl::flat_hash_map<uint64_t, uint32_t> modules;
    for (uint32_t index = 0; index < graph_.nodes.size(); ++index) {
      v1::CapsuleNode& node = *index_.add_nodes();
      const BoundWork& work = graph_.nodes[index].work;
      const auto* kernel = std::get_if<native::Kernel>(&work.node);
      if (kernel == nullptr) continue;
      const auto [entry, first] = found.try_emplace(kernel->function);
      FindCode::Answer& code = entry->second;
      const bool unloaded = work.kernel->code != nullptr && work.kernel->code->unloaded_at;
      if (first && !unloaded) code = line_.Ask(FindCode{kernel->function});
      if (code.image == 0) {
        obstacles_.Add(index, "has code that is unloaded, or that CUPTI has not shown");
        continue;
      }
      if (first && !code.certain) {
        index_.add_doubts(absl::StrCat("Several modules have a kernel ", Quote(work.kernel->symbol),
                                       ", and the last of them was taken."));
      }
      const auto [module, is_new] = modules.try_emplace(code.image, modules.size());
      node.set_module(module->second);
      if (is_new) GG_RETURN_IF_ERROR(SaveModule(code));
    }
    return absl::OkStatus();
  }

  absl::Status SaveModule(FindCode::Answer& code) {
    const std::string cubin = std::move(code.cubin);
    for (const auto& variable : code.variables)
      memory_->AddVariable(variable, index_.modules_size());
    v1::CapsuleModule& module = *index_.add_modules();
    module.set_size_bytes(cubin.size());
    module.set_architecture(code.architecture);
    for (size_t at = 0; at < cubin.size(); at += capsule::kPieceBytes) {
      GG_RETURN_IF_ERROR(Start([bytes = cubin.substr(at, capsule::kPieceBytes)] {
        return Done{.packed = capsule::PackPiece(bytes)};
      }));
    }
    return absl::OkStatus();
  }

  absl::Status SaveMemory() {
    while (true) {
      GG_RETURN_IF_ERROR(obstacles_.ToStatus());
      if (const ProgramRegion* region = memory_->TakeNext()) {
        saved_.push_back(region);
        index_.add_regions();
        GG_RETURN_IF_ERROR(ReadRegion(saved_.size() - 1));
      } else if (under_way_.empty()) {
        return absl::OkStatus();
      } else {
        GG_RETURN_IF_ERROR(TakeFirst());  // it may lead to more
      }
    }
  }

  absl::Status ChecksumAgain() {
    launched_ = true;
    for (size_t index = 0; index < saved_.size(); ++index) GG_RETURN_IF_ERROR(ReadRegion(index));
    while (!under_way_.empty()) GG_RETURN_IF_ERROR(TakeFirst());
    return absl::OkStatus();
  }

  absl::Status ReadRegion(int index) {
    const ProgramRegion& region = *saved_[index];
    for (uint64_t at = 0; at < region.size(); at += capsule::kPieceBytes) {
      const uint64_t size = std::min(capsule::kPieceBytes, region.size() - at);
      std::string bytes = line_.Ask(ReadBytes{region.begin + at, size}).bytes;
      if (bytes.size() != size) {
        return Invalid("The ", ByteSize(region.size()), " allocated",
                       history_.places().At(region.site), " cannot be read.");
      }
      GG_RETURN_IF_ERROR(Start([this, index, at, keep = !launched_, bytes = std::move(bytes)] {
        Done done{index, Checksum(bytes.data(), bytes.size(), at)};
        if (keep) done.packed = capsule::PackPiece(bytes);
        if (keep) done.pointed_to = memory_->PointedTo(bytes);
        return done;
      }));
    }
    return absl::OkStatus();
  }

  template <typename Work>
  absl::Status Start(Work work) {
    if (under_way_.size() == capsule::PieceThreads()) GG_RETURN_IF_ERROR(TakeFirst());
    under_way_.push_back(std::async(std::launch::async | std::launch::deferred, std::move(work)));
    return absl::OkStatus();
  }

  absl::Status TakeFirst() {
    const Done done = under_way_.front().get();
    under_way_.pop_front();
    if (done.region < 0) return out_.Write(done.packed);
    v1::CapsuleRegion& region = *index_.mutable_regions(done.region);
    launched_ ? region.set_end_checksum(region.end_checksum() + done.checksum)
              : region.set_start_checksum(region.start_checksum() + done.checksum);
    memory_->Follow(done.pointed_to, *saved_[done.region]);
    return out_.Write(done.packed);
  }

  const CapsuleOptions& options_;
  HoldLine& line_;
  History& history_;
  const RecordedGraph& graph_;
  Obstacles obstacles_{graph_, history_.places()};
  CapsuleOut out_;
  std::optional<ReachableMemory> memory_;
  std::vector<const ProgramRegion*> saved_;
  v1::Capsule index_;
  bool others_run_ = false;
  bool launched_ = false;
  // Last, so that they end before what they use does.
  std::deque<std::future<Done>> under_way_;
};

}  // namespace

CapsuleSaver::CapsuleSaver(CapsuleOptions options, std::string program, uint64_t launch,
                           Remark remark)
    : options_(std::move(options)),
      program_(std::move(program)),
      remark_(std::move(remark)),
      outcome_(absl::NotFoundError(absl::StrCat(
          "No capsule was saved: ", options_.graph.empty() ? "no graph" : "no graph named ",
          options_.graph.empty() ? "" : Quote(options_.graph), " had a ", Ordinal(launch),
          " launch."))) {}

void CapsuleSaver::OnHeld(HoldLine line, History& history, Handle instance) {
  const RecordedGraph* graph = history.GraphOf(instance);
  if (chosen_ || graph == nullptr || (!options_.graph.empty() && graph->name != options_.graph)) {
    line.Send(HoldRequest(Release{chosen_ ? Release::kHoldNoMore : Release::kHoldOthers}));
    return;
  }
  chosen_ = true;
  const std::string launch = absl::StrCat("launch ", Grouped(graph->launches), " of ", graph->name);
  remark_(absl::StrCat("Saving ", launch, ". The program waits meanwhile."));
  Saving saving(options_, line, history, *graph);
  absl::Status status = saving.BeforeLaunch();
  if (line.broken()) status = absl::AbortedError("The program ended, or did not answer.");
  if (status.ok()) {
    line.Send(HoldRequest(Release{Release::kHoldAfterLaunch}));
    saving.AfterLaunch();
  }
  line.Send(HoldRequest(Release{Release::kHoldNoMore}));
  outcome_ = status.ok() ? saving.Finish(program_) : status;
  if (!outcome_.ok()) {
    outcome_ = absl::FailedPreconditionError(
        absl::StrCat("No capsule was saved of ", launch, ". ", outcome_.status().message()));
  }
  remark_(outcome_.ok() ? "The capsule is saved." : std::string(outcome_.status().message()));
}

}  // namespace gpugraph::recorder
