// A stand-in for libcupti: callbacks for the driver's calls, and made-up records of graphs'
// kernels.
#include <cupti.h>

#include <cstring>
#include <utility>

#include "tests/client/recorder/stand_in/subscription.h"

using gpugraph::stand_in::TheSubscription;

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  *text = result == CUPTI_ERROR_NOT_SUPPORTED ? "CUPTI_ERROR_NOT_SUPPORTED" : "another result";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* user) {
  CUpti_CallbackFunc none = nullptr;
  if (!TheSubscription().callback.compare_exchange_strong(none, callback)) {
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  TheSubscription().user = user;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&TheSubscription());
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    TheSubscription().hears_of_modules = enable != 0;
    return CUPTI_SUCCESS;
  }
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return CUPTI_ERROR_NOT_SUPPORTED;
  if (handle == nullptr || id >= CUPTI_DRIVER_TRACE_CBID_SIZE) return CUPTI_ERROR_INVALID_PARAMETER;
  TheSubscription().enabled[id] = enable != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain) {
  CUptiResult result = CUPTI_SUCCESS;
  for (uint32_t id = 1; id < CUPTI_DRIVER_TRACE_CBID_SIZE && result == CUPTI_SUCCESS; ++id) {
    result = cuptiEnableCallback(enable, handle, domain, id);
  }
  return result;
}

namespace {

CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc complete_buffer = nullptr;

CUptiResult SetTracing(bool on) {
  const std::lock_guard lock(TheSubscription().mutex);
  TheSubscription().tracing = on;
  return CUPTI_SUCCESS;
}

}  // namespace

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  request_buffer = request;
  complete_buffer = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind /*kind*/) { return SetTracing(true); }
CUptiResult cuptiActivityDisable(CUpti_ActivityKind /*kind*/) { return SetTracing(false); }

// A buffer for each record.
CUptiResult cuptiActivityFlushAll(uint32_t /*flag*/) {
  const std::lock_guard lock(TheSubscription().mutex);
  for (const CUpti_ActivityKernel9& record : std::exchange(TheSubscription().records, {})) {
    uint8_t* buffer = nullptr;
    size_t size = 0;
    size_t most = 0;
    request_buffer(&buffer, &size, &most);
    std::memcpy(buffer, &record, sizeof(record));
    complete_buffer(nullptr, 0, buffer, size, sizeof(record));
  }
  return CUPTI_SUCCESS;
}

// NOLINTNEXTLINE(readability-non-const-parameter): CUPTI declares it so
CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t /*valid*/, CUpti_Activity** record) {
  if (*record != nullptr) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(buffer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* dropped) {
  *dropped = 0;
  return CUPTI_SUCCESS;
}
