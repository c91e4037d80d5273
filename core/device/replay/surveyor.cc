#include "core/device/replay/surveyor.h"

#include <algorithm>

#include "core/base/error.h"

namespace gpugraph::capsule {

absl::StatusOr<Surveyor> Surveyor::Create(Inventory& inventory) {
  Surveyor made;
  v1::SnapshotBuffer board;
  board.set_memory(v1::MEMORY_KIND_HOST);
  board.set_size_bytes(sizeof(builtin::SurveyBoard));
  GG_ASSIGN_OR_RETURN(made.board_, inventory.device().Allocate(board));
  GG_ASSIGN_OR_RETURN(made.graph_, inventory.device().CreateGraph());

  native::Kernel kernel{.grid = {1024, 1, 1}, .block = {256, 1, 1}};
  GG_ASSIGN_OR_RETURN(kernel.function, inventory.device().BuiltinFunction("survey"));
  const uint64_t words[] = {made.board_->handle(), 0, 0, 0, v1::DATA_TYPE_U8};
  for (const uint64_t word : words) kernel.arguments.Add(&word, sizeof(word));
  native::Node node = std::move(kernel);
  GG_RETURN_IF_ERROR(made.graph_->AddNode(made.graph_->handle(), {}, node).status());
  native::Handle culprit = 0;
  GG_RETURN_IF_ERROR(made.graph_->Instantiate(culprit));
  return made;
}

absl::Status Surveyor::RunInBatches(absl::Span<const SurveyJob> jobs, Collect collect) {
  auto& board = *native::FromHandle<builtin::SurveyBoard*>(board_->handle());
  for (; !jobs.empty(); jobs.remove_prefix(board.count)) {
    board.count = std::min<uint64_t>(jobs.size(), builtin::SurveyBoard::kJobs);
    std::copy_n(jobs.begin(), board.count, board.jobs);
    GG_RETURN_IF_ERROR(graph_->Launch(1).status());
    collect(board);
  }
  return absl::OkStatus();
}

absl::Status Surveyor::Run(absl::Span<const SurveyJob> jobs) {
  return RunInBatches(jobs, [](const builtin::SurveyBoard& /*unchanged*/) {});
}

absl::StatusOr<std::vector<uint64_t>> Surveyor::Checksums(absl::Span<const SurveyJob> jobs) {
  std::vector<uint64_t> all;
  GG_RETURN_IF_ERROR(RunInBatches(jobs, [&](const builtin::SurveyBoard& board) {
    all.insert(all.end(), board.checksums, board.checksums + board.count);
  }));
  return all;
}

absl::StatusOr<std::vector<Tally>> Surveyor::Tallies(absl::Span<const SurveyJob> jobs) {
  std::vector<Tally> all;
  GG_RETURN_IF_ERROR(RunInBatches(jobs, [&](const builtin::SurveyBoard& board) {
    all.insert(all.end(), board.tallies, board.tallies + board.count);
  }));
  return all;
}

}  // namespace gpugraph::capsule
