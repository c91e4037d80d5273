// What CUDA's errors say of their cause, as cuda.h describes them. Each goes by its name.
#pragma once

#include <algorithm>

#include "absl/strings/string_view.h"

namespace gpugraph::native {

// A kernel did wrong, and the process can use CUDA no more.
inline bool IsKernelsError(absl::string_view error) {
  constexpr absl::string_view kErrors[] = {
      "CUDA_ERROR_ASSERT",          "CUDA_ERROR_HARDWARE_STACK_ERROR",
      "CUDA_ERROR_ILLEGAL_ADDRESS", "CUDA_ERROR_ILLEGAL_INSTRUCTION",
      "CUDA_ERROR_INVALID_PC",      "CUDA_ERROR_INVALID_ADDRESS_SPACE",
      "CUDA_ERROR_LAUNCH_FAILED",   "CUDA_ERROR_MISALIGNED_ADDRESS",
      "CUDA_ERROR_LAUNCH_TIMEOUT",  "CUDA_ERROR_TENSOR_MEMORY_LEAK"};
  return std::ranges::count(kErrors, error) != 0;
}

// A wild pointer gives the second if it happens to lie where shared or local memory is mapped.
inline bool IsOfWrongAddress(absl::string_view error) {
  return error == "CUDA_ERROR_ILLEGAL_ADDRESS" || error == "CUDA_ERROR_INVALID_ADDRESS_SPACE";
}

// For an error that ruins the process from outside its kernels, sentences on where to look. Empty
// for any other.
inline absl::string_view OutsideCauseOf(absl::string_view error) {
  if (error == "CUDA_ERROR_ECC_UNCORRECTABLE" || error == "CUDA_ERROR_NVLINK_UNCORRECTABLE") {
    return "That is a failure of the hardware, and no mistake in a kernel. See `nvidia-smi -q`, "
           "and look for Xid in `dmesg`.";
  }
  if (error == "CUDA_ERROR_CONTAINED") {
    return "That is a failure of the hardware, or a bad access to another GPU's memory. Look for "
           "Xid in `dmesg`.";
  }
  if (error == "CUDA_ERROR_EXTERNAL_DEVICE") return "A device outside CUDA reported it.";
  if (error == "CUDA_ERROR_MPS_CLIENT_TERMINATED") return "The MPS server ended it: see its log.";
  return "";
}

}  // namespace gpugraph::native
