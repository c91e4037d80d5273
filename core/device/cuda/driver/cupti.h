// CUPTI's functions, and its results as statuses.
#pragma once

#include <cupti.h>

#include "core/device/cuda/driver/driver.h"

namespace gpugraph::cuda {

struct CuptiApi {
  void* library = OpenToolkitLibrary("cupti", DriverVersion() / 1000);

  GG_LIBRARY_FUNCTION(cuptiGetResultString);
  GG_LIBRARY_FUNCTION(cuptiSubscribe);
  GG_LIBRARY_FUNCTION(cuptiEnableCallback);
  GG_LIBRARY_FUNCTION(cuptiActivityRegisterCallbacks);
  GG_LIBRARY_FUNCTION(cuptiActivityEnable);
  GG_LIBRARY_FUNCTION(cuptiActivityDisable);
  GG_LIBRARY_FUNCTION(cuptiActivityFlushAll);
  GG_LIBRARY_FUNCTION(cuptiActivityGetNextRecord);
  GG_LIBRARY_FUNCTION(cuptiActivityGetNumDroppedRecords);
  GG_LIBRARY_FUNCTION(cuptiFinalize);
};

// Without CUPTI, `library` and every function are null.
inline const CuptiApi& Cupti() {
  static const CuptiApi api;
  return api;
}

inline absl::Status CuptiStatus(CUptiResult result, const char* call) {
  if (result == CUPTI_SUCCESS) return absl::OkStatus();
  const char* name = "an unknown error";
  Cupti().cuptiGetResultString(result, &name);
  return absl::FailedPreconditionError(absl::StrCat(call, " failed: ", name, "."));
}

}  // namespace gpugraph::cuda
