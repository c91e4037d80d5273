// The talk over a ring's socket while the probe holds a launch for a capsule. The collector asks
// and does all the thinking; the probe answers, until it is released.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/recording/journal/memory_events.h"
#include "core/recording/journal/wire.h"

namespace gpugraph::recorder {

// For the work that the launch comes after, or for the launch itself.
struct AwaitDevice {
  struct Answer {
    bool ended = false;
    // The CUDA error, if the device has faulted or the launch was refused.
    std::string error;
    bool refused = false;
    // Whether other streams could not be seen to be idle.
    bool others_run = false;
    // Memory that is mapped from other processes.
    std::vector<AddressRange> shared;

    auto Fields() { return std::tie(ended, error, refused, others_run, shared); }
  };

  static auto Fields() { return std::tie(); }
};

struct FindCode {
  struct Variable {
    std::string symbol;
    uint64_t address = 0;
    uint64_t size = 0;

    auto Fields() { return std::tie(symbol, address, size); }
  };
  struct Answer {
    // It tells one loaded cubin from another. 0 if none has the function.
    uint64_t image = 0;
    // Whether no other could be meant.
    bool certain = false;
    // These three come only once for each image.
    std::string cubin;
    uint32_t architecture = 0;
    std::vector<Variable> variables;

    auto Fields() { return std::tie(image, certain, cubin, architecture, variables); }
  };

  Handle function = 0;

  auto Fields() { return std::tie(function); }
};

struct LookAt {
  struct Answer {
    // Unspecified if the driver does not know the address.
    v1::MemoryKind memory = v1::MEMORY_KIND_UNSPECIFIED;
    AddressRange allocation;
    bool on_other_device = false;

    auto Fields() { return std::tie(memory, allocation, on_other_device); }
  };

  uint64_t address = 0;

  auto Fields() { return std::tie(address); }
};

struct ReadBytes {
  struct Answer {
    // Empty if they cannot be read.
    std::string bytes;

    auto Fields() { return std::tie(bytes); }
  };

  uint64_t address = 0;
  uint64_t size = 0;

  auto Fields() { return std::tie(address, size); }
};

// It has no answer.
struct Release {
  enum Then : uint8_t { kHoldNoMore, kHoldOthers, kHoldAfterLaunch };

  Then then = kHoldNoMore;

  auto Fields() { return std::tie(then); }
};

using HoldRequest = std::variant<AwaitDevice, FindCode, LookAt, ReadBytes, Release>;

// Each call gives up if the other side has gone, or is silent for two minutes.
class HoldLine {
 public:
  // It does not own the socket.
  explicit HoldLine(int socket) : socket_(socket) {}

  template <typename Message>
  bool Send(Message message) {
    std::string bytes;
    wire::Append(message, bytes);
    return SendBytes(bytes);
  }

  template <typename Message>
  std::optional<Message> Receive() {
    std::string bytes;
    return ReceiveBytes(bytes) ? wire::Parse<Message>(bytes) : std::nullopt;
  }

  // After a failure the answer is an empty one, and the line is broken.
  template <typename Request>
  typename Request::Answer Ask(Request request) {
    using Answer = typename Request::Answer;
    std::optional<Answer> answer = Send(HoldRequest(request)) ? Receive<Answer>() : std::nullopt;
    broken_ |= !answer;
    return std::move(answer).value_or(Answer());
  }

  bool broken() const { return broken_; }

 private:
  bool SendBytes(absl::string_view message);
  bool ReceiveBytes(std::string& message);
  bool Move(char* bytes, size_t size, bool outwards);

  int socket_;
  bool broken_ = false;
};

}  // namespace gpugraph::recorder
