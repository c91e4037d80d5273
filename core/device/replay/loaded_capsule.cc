#include "core/device/replay/loaded_capsule.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/capsule/plan.h"

namespace gpugraph::capsule {
namespace {

bool CallsModule(const v1::SnapshotNode& node) {
  return node.kind() == v1::NODE_KIND_KERNEL && !node.kernel().built_in();
}

}  // namespace

LoadedCapsule::~LoadedCapsule() {
  if (plan_ == nullptr) return;
  for (const v1::SnapshotBuffer& buffer : plan_->buffers()) {
    if (buffer.memory() != v1::MEMORY_KIND_GRAPH) inventory_.DeleteBuffer(buffer.name());
  }
  for (size_t i = 0; i < modules_.size(); ++i) inventory_.DeleteModule(ModuleName(i));
}

absl::Status LoadedCapsule::Add(absl::string_view data) {
  const bool loaded =
      code_.valid() && code_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  if (loaded) GG_RETURN_IF_ERROR(code_.get());
  return splitter_.Add(data, [this](std::string frame) { return AddPiece(std::move(frame)); });
}

absl::Status LoadedCapsule::AddPiece(std::string frame) {
  while (code_bytes_to_come_ == 0 && std::cmp_less(modules_.size(), index_.modules_size())) {
    code_bytes_to_come_ = index_.modules(modules_.size()).size_bytes();
    modules_.emplace_back();
  }
  if (code_bytes_to_come_ == 0) {
    StartOnCode();
    return memory_.Add(std::move(frame));
  }
  code_bytes_to_come_ -= std::min(code_bytes_to_come_, kPieceBytes);
  modules_.back().frames.push_back(std::move(frame));
  return absl::OkStatus();
}

void LoadedCapsule::StartOnCode() {
  if (code_.valid()) return;
  code_ = std::async(std::launch::async | std::launch::deferred, &LoadedCapsule::LoadCode, this);
}

absl::Status LoadedCapsule::LoadCode() {
  GG_RETURN_IF_ERROR(inventory_.device().AttachThread());
  std::set<std::pair<uint32_t, std::string>> called;
  for (int i = 0; i < index_.nodes_size(); ++i) {
    const v1::SnapshotNode& node = index_.snapshot().nodes(i);
    if (CallsModule(node)) called.emplace(index_.nodes(i).module(), SymbolOf(node.kernel()));
  }
  for (const auto& [module, symbol] : called) {
    modules_[module].described.add_kernels()->set_symbol(symbol);
  }
  for (int index = 0; Module & module : modules_) {
    std::string cubin(index_.modules(index++).size_bytes(), '\0');
    for (uint64_t at = 0; const std::string& frame : std::exchange(module.frames, {})) {
      GG_RETURN_IF_ERROR(UnpackPiece(frame, absl::MakeSpan(cubin).subspan(at, kPieceBytes)));
      at += kPieceBytes;
    }
    absl::StatusOr<LoadedModule> loaded = inventory_.device().LoadCubin(cubin, module.described);
    if (!loaded.ok()) {
      return absl::FailedPreconditionError(
          absl::StrCat("This device cannot run the capsule's code. ", loaded.status().message()));
    }
    module.loaded = *std::move(loaded);
  }
  return absl::OkStatus();
}

// The driver reads as many bytes as a kernel declares, and a library may have passed fewer.
void LoadedCapsule::FitArguments() {
  for (int i = 0; i < index_.nodes_size(); ++i) {
    const v1::SnapshotNode& node = index_.snapshot().nodes(i);
    if (!CallsModule(node)) continue;
    const auto& kernels = modules_[index_.nodes(i).module()].described.kernels();
    const auto called = std::ranges::lower_bound(kernels, SymbolOf(node.kernel()), {},
                                                 &v1::KernelSignature::symbol);
    auto& arguments = *index_.mutable_nodes(i)->mutable_arguments();
    for (int at = 0; const v1::KernelParameter& parameter : called->parameters()) {
      if (at == arguments.size()) arguments.Add();
      arguments[at++].resize(parameter.size_bytes());
    }
  }
}

absl::Status LoadedCapsule::Finish() {
  if (std::cmp_less(modules_.size(), index_.modules_size()) || code_bytes_to_come_ > 0 ||
      !memory_.complete() || !splitter_.between_pieces()) {
    return Invalid("The capsule is cut short or damaged: it lacks pieces that its index lists.");
  }
  StartOnCode();
  GG_RETURN_IF_ERROR(code_.get());
  absl::flat_hash_map<absl::string_view, int> regions;
  for (int i = 0; i < index_.regions_size(); ++i) {
    const v1::CapsuleRegion& region = index_.regions(i);
    regions[region.name()] = i;
    if (region.variable().empty()) continue;
    GG_ASSIGN_OR_RETURN(auto variable,
                        inventory_.device().OpenVariable(*modules_[region.module()].loaded.code,
                                                         region.variable(), region.size_bytes()));
    memory_.SetVariable(i, std::move(variable));
  }
  GG_ASSIGN_OR_RETURN(surveyor_, Surveyor::Create(inventory_));
  GG_RETURN_IF_ERROR(memory_.Settle(*surveyor_));

  FitArguments();
  plan_ = std::make_shared<v1::Snapshot>(PlanOf(index_));
  for (v1::SnapshotBuffer& buffer : *plan_->mutable_buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH) continue;
    const int region = regions.at(buffer.name());
    if (!index_.regions(region).movable()) buffer.set_memory(v1::MEMORY_KIND_DEVICE);
    inventory_.AddBuffer(buffer, memory_.region(region));
  }
  for (size_t i = 0; i < modules_.size(); ++i) {
    inventory_.AddModule(ModuleName(i), std::move(modules_[i].loaded), modules_[i].described);
  }
  return absl::OkStatus();
}

absl::Status LoadedCapsule::Compare(v1::ReplayCapsuleResponse& verdict) {
  if (!index_.unfinished().empty()) return absl::OkStatus();
  GG_ASSIGN_OR_RETURN(const std::vector<uint64_t> checksums, Checksums());
  verdict.set_compared_regions(checksums.size());
  for (int i = 0; const v1::CapsuleRegion& region : index_.regions()) {
    if (checksums[i++] == region.end_checksum()) continue;
    verdict.add_different_regions(region.variable().empty() ? region.name() : region.variable());
  }
  verdict.set_matches(verdict.different_regions().empty());
  if (verdict.matches()) return absl::OkStatus();
  *verdict.mutable_doubts() = index_.doubts();
  if (memory_.moved()) {
    verdict.add_doubts(
        "Its addresses were taken, so its memory lies elsewhere, and a pointer that a kernel "
        "stores has other bits.");
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::capsule
