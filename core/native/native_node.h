// A node as a device takes and returns it: with real addresses and handles, and no names. These
// values never leave the worker, or the recorder.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <variant>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::native {

// An address, or a device's own handle for a node, body, function, array, event or condition.
using Handle = uint64_t;

template <typename T>
Handle ToHandle(T* pointer) {
  return reinterpret_cast<Handle>(pointer);
}

template <typename Pointer>
Pointer FromHandle(Handle handle) {
  return reinterpret_cast<Pointer>(handle);
}

using Dim = std::array<uint32_t, 3>;

class Arguments {
 public:
  void Add(const void* value, size_t size) {
    bytes_.resize(bytes_.size() + size);
    std::copy_n(static_cast<const char*>(value), size, bytes_.end() - size);
    ends_.push_back(bytes_.size());
  }
  size_t size() const { return ends_.size(); }
  absl::string_view operator[](size_t index) const {
    const uint32_t begin = index == 0 ? 0 : ends_[index - 1];
    return {bytes_.data() + begin, ends_[index] - begin};
  }
  // An argument of up to 8 bytes, in the low end of a word.
  uint64_t Word(size_t index) const {
    uint64_t word = 0;
    (*this)[index].copy(reinterpret_cast<char*>(&word), sizeof(word));
    return word;
  }

 private:
  absl::InlinedVector<char, 40> bytes_;
  absl::InlinedVector<uint32_t, 6> ends_;
};

// Calls `visit(argument, byte offset, word)` for each word of a kernel that could hold a pointer.
template <typename Visit>
void ForEachWord(const Arguments& arguments, Visit visit) {
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].size() % sizeof(uint64_t) != 0) continue;
    for (uint32_t offset = 0; offset < arguments[i].size(); offset += sizeof(uint64_t)) {
      uint64_t word = 0;
      arguments[i].copy(reinterpret_cast<char*>(&word), sizeof(word), offset);
      visit(i, offset, word);
    }
  }
}

struct Kernel {
  Handle function = 0;
  Dim grid{};
  Dim block{};
  uint32_t shared_memory_bytes = 0;
  int32_t priority = 0;
  bool cooperative = false;
  Dim cluster{};  // zeros for none
  v1::ClusterPolicy cluster_policy = v1::CLUSTER_POLICY_UNSPECIFIED;
  Arguments arguments;
};

struct CopySide {
  v1::MemoryKind memory = v1::MEMORY_KIND_DEVICE;  // device, host or array
  Handle base = 0;
  uint64_t pitch = 0;
  uint64_t height = 0;
  std::array<uint64_t, 3> position{};
};

struct Copy {
  CopySide source;
  CopySide destination;
  std::array<uint64_t, 3> extent{};
};

struct Memset {
  Handle address = 0;
  uint32_t value = 0;
  uint32_t element_size = 0;
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t pitch = 0;
  // A parameter, where other nodes have a switch in the instance: see cuda/disabled_memsets.h.
  bool disabled = false;
};

struct Empty {};

struct Host {
  void (*function)(void*) = nullptr;
  void* argument = nullptr;
};

struct Record {
  Handle event = 0;
};

struct Wait {
  Handle event = 0;
};

struct Alloc {
  uint64_t size_bytes = 0;
  Handle address = 0;  // chosen by the device
};

struct Free {
  Handle address = 0;
};

struct Child {
  // A body from CreateBody, which the node takes over, or 0 for the device to make an empty one.
  Handle body = 0;
};

using Bodies = absl::InlinedVector<Handle, 2>;

struct Conditional {
  v1::ConditionalType type = v1::CONDITIONAL_TYPE_UNSPECIFIED;
  Handle condition = 0;
  // Sized by the caller, and filled with empty bodies by the device.
  Bodies bodies;
};

using Node =
    std::variant<Empty, Kernel, Copy, Memset, Host, Record, Wait, Alloc, Free, Child, Conditional>;

// Whether it takes time on the device that a profile can show.
inline bool DoesWork(const Node& node) {
  return std::holds_alternative<Kernel>(node) || std::holds_alternative<Copy>(node) ||
         std::holds_alternative<Memset>(node);
}

inline Bodies BodiesOf(const Node& node) {
  if (const auto* child = std::get_if<Child>(&node)) return {child->body};
  const auto* conditional = std::get_if<Conditional>(&node);
  return conditional == nullptr ? Bodies() : conditional->bodies;
}

struct Dependency {
  Handle node = 0;
  v1::EdgePort from_port = v1::EDGE_PORT_UNSPECIFIED;
  uint32_t to_port = 0;
  v1::EdgeType type = v1::EDGE_TYPE_UNSPECIFIED;
};

// Lambdas for std::visit, which then fails to compile until each kind of node has one.
template <typename... Cases>
struct Each : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Each(Cases...) -> Each<Cases...>;

}  // namespace gpugraph::native
