#include "server/contexts/worker_link.h"

#include "core/base/error.h"

namespace gpugraph {
namespace {

// For all but launches, which have their own.
constexpr std::chrono::minutes kCallTimeout{10};
// Most calls take less than it would take to fall asleep and be woken.
constexpr std::chrono::microseconds kReplySpin{100};

}  // namespace

absl::Status WorkerLink::Call(const internal::WorkerRequest& request,
                              internal::WorkerReply& reply) {
  GG_RETURN_IF_ERROR(Send(request));
  absl::Status status = Receive(SteadyClock::now() + kCallTimeout, reply);
  if (!absl::IsDeadlineExceeded(status)) return status;
  return record_.End(v1::CONTEXT_STATE_LOST, absl::StrCat("Its worker did not answer in ",
                                                          kCallTimeout.count(), " minutes."));
}

absl::Status WorkerLink::Call(const internal::WorkerRequest& request) {
  internal::WorkerReply reply;
  return Call(request, reply);
}

absl::Status WorkerLink::Send(const internal::WorkerRequest& request) {
  return record_.ended() ? record_.EndStatus() : process_.channel().Send(request);
}

absl::Status WorkerLink::Receive(SteadyClock::time_point deadline, internal::WorkerReply& reply) {
  Channel& channel = process_.channel();
  switch (channel.Spin(kReplySpin) ? Channel::Outcome::kArrived : channel.Await(deadline)) {
    case Channel::Outcome::kTimedOut:
      return absl::DeadlineExceededError("");
    case Channel::Outcome::kClosed:
      return Lose();
    case Channel::Outcome::kArrived:
      break;
  }
  GG_RETURN_IF_ERROR(channel.Receive(reply));
  return StatusOf(reply);
}

absl::Status WorkerLink::Lose() {
  return record_.End(v1::CONTEXT_STATE_LOST, absl::StrCat("Its worker ", process_.Kill(), "."));
}

internal::WorkerRequest About(absl::string_view name) {
  internal::WorkerRequest request;
  request.set_name(name.data(), name.size());
  return request;
}

}  // namespace gpugraph
