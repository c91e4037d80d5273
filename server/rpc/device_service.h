// The handlers of DeviceService.
#pragma once

#include "core/device/selection.h"
#include "gpugraph/v1/device_service.grpc.pb.h"
#include "server/contexts/devices.h"
#include "server/rpc/pool.h"
#include "server/rpc/reply.h"

namespace gpugraph {

class DeviceService final : public v1::DeviceService::CallbackService {
 public:
  DeviceService(Devices& devices, Pool& pool) : devices_(devices), pool_(pool) {}

  Unary* ListDevices(Call* call, const v1::ListDevicesRequest* /*request*/,
                     v1::ListDevicesResponse* response) override {
    return InPool(call, [=, this] { *response = devices_.List(); });
  }

  Unary* SelectDevice(Call* call, const v1::SelectDeviceRequest* request,
                      v1::SelectDeviceResponse* response) override {
    return InPool(
        call, [=, this] { *response = SelectDevices(devices_.List(), request->requirements()); });
  }

 private:
  template <typename Answer>
  Unary* InPool(Call* call, Answer answer) {
    Unary* reactor = call->DefaultReactor();
    pool_.Post([=] {
      answer();
      reactor->Finish(grpc::Status::OK);
    });
    return reactor;
  }

  Devices& devices_;
  Pool& pool_;
};

}  // namespace gpugraph
