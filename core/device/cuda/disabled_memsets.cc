#include "core/device/cuda/disabled_memsets.h"

namespace gpugraph::cuda {
namespace {

const native::Memset* AsDisabledMemset(const native::Node& node) {
  const auto* set = std::get_if<native::Memset>(&node);
  return set != nullptr && set->disabled ? set : nullptr;
}

}  // namespace

absl::Status DisabledMemsets::Prepare(const native::Node& node) {
  const native::Memset* set = AsDisabledMemset(node);
  if (set == nullptr) return absl::OkStatus();
  if (spare_word_.get() == 0) {
    CUdeviceptr address = 0;
    GG_CU_OR_RETURN(cuMemAlloc, &address, sizeof(uint32_t));
    spare_word_ = decltype(spare_word_)(address);
  }
  // With the same size of element, an instance can change between the two in place.
  stand_ins_[set->element_size] = native::Memset{
      .address = spare_word_.get(), .element_size = set->element_size, .width = 1, .height = 1};
  return absl::OkStatus();
}

const native::Node& DisabledMemsets::ForDriver(const native::Node& node) const {
  const native::Memset* set = AsDisabledMemset(node);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the driver reads it within the call.
  return set == nullptr ? node : stand_ins_.at(set->element_size);
}

void DisabledMemsets::Remember(native::Handle handle, const native::Node& node) {
  if (const native::Memset* set = AsDisabledMemset(node)) {
    hidden_[handle] = *set;
  } else if (std::holds_alternative<native::Memset>(node)) {
    hidden_.erase(handle);
  }
}

void DisabledMemsets::Recall(native::Handle handle, native::Node& node) const {
  if (!std::holds_alternative<native::Memset>(node)) return;
  if (const auto found = hidden_.find(handle); found != hidden_.end()) node = found->second;
}

}  // namespace gpugraph::cuda
