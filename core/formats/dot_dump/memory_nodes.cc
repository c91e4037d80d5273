#include "core/formats/dot_dump/memory_nodes.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace gpugraph::dump {
namespace {

// One side of a copy, beyond what its parameters hold.
struct CopyEnd {
  v1::MemoryKind memory = v1::MEMORY_KIND_UNSPECIFIED;
  uint64_t address = 0;
};

// From the first letter of "DtoH" or of "DEVICE".
v1::MemoryKind MemoryFromWord(absl::string_view word) {
  if (absl::StartsWith(word, "D")) return v1::MEMORY_KIND_DEVICE;
  if (absl::StartsWith(word, "H")) return v1::MEMORY_KIND_HOST;
  return absl::StartsWith(word, "A") ? v1::MEMORY_KIND_ARRAY : v1::MEMORY_KIND_UNSPECIFIED;
}

// "HtoD", alone or before "(HOST to DEVICE)".
bool ReadCopyKind(absl::string_view kind, CopyEnd& source, CopyEnd& destination) {
  if (kind.size() < 4 || kind.substr(1, 2) != "to") return false;
  source.memory = MemoryFromWord(kind);
  destination.memory = MemoryFromWord(kind.substr(3));
  return true;
}

v1::CopyDirection DirectionOf(v1::MemoryKind from, v1::MemoryKind to) {
  if (from == v1::MEMORY_KIND_UNSPECIFIED || to == v1::MEMORY_KIND_UNSPECIFIED) {
    return v1::COPY_DIRECTION_UNSPECIFIED;
  }
  const bool to_host = to == v1::MEMORY_KIND_HOST;
  if (from == v1::MEMORY_KIND_HOST) {
    return to_host ? v1::COPY_DIRECTION_HOST_TO_HOST : v1::COPY_DIRECTION_HOST_TO_DEVICE;
  }
  return to_host ? v1::COPY_DIRECTION_DEVICE_TO_HOST : v1::COPY_DIRECTION_DEVICE_TO_DEVICE;
}

// All that a plain dump says of a copy or memset is "(DtoD,768)" or "(7,1024)": a word, and bytes.
template <typename ReadWord>
std::optional<uint64_t> TakeBrief(Label& label, ReadWord read_word) {
  uint64_t bytes = 0;
  const bool taken = label.TakeIf("", [&](absl::string_view text) {
    if (!absl::ConsumePrefix(&text, "(") || !absl::ConsumeSuffix(&text, ")")) return false;
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(text, absl::MaxSplits(',', 1));
    return absl::SimpleAtoi(parts.second, &bytes) && read_word(parts.first);
  });
  return taken ? std::optional(bytes) : std::nullopt;
}

// Takes numbers, and remembers whether any was missing.
class Numbers {
 public:
  explicit Numbers(Label& label) : label_(label) {}

  uint64_t operator()(absl::string_view key) {
    const std::optional<uint64_t> number = label_.TakeNumber(key);
    complete_ &= number.has_value();
    return number.value_or(0);
  }
  bool complete() const { return complete_; }

 private:
  Label& label_;
  bool complete_ = true;
};

// The fields of cudaMemcpy3DParms.
void ReadRuntimeSide(Numbers& take, v1::CopySideParameters& side, CopyEnd& end) {
  end.address = take("ptr");
  side.set_pitch(take("pitch"));
  take("xsize");
  side.set_y_size(take("ysize"));
  side.mutable_position()->set_x_bytes(take("x"));
  side.mutable_position()->set_y(take("y"));
  side.mutable_position()->set_z(take("z"));
}

// The fields of CUDA_MEMCPY3D. Its memory type is "AS_GIVEN (AS_RESOLVED)".
void ReadDriverSide(absl::string_view type, Numbers& take, v1::CopySideParameters& side,
                    CopyEnd& end) {
  end.memory = MemoryFromWord(type.substr(type.find('(') + 1));
  if (end.memory == v1::MEMORY_KIND_UNSPECIFIED) end.memory = MemoryFromWord(type);
  const uint64_t array = take("Array");
  const uint64_t host = take("Host");
  const uint64_t device = take("Device");
  end.address = absl::StartsWith(type, "HOST") || device == 0 ? host : device;
  if (end.memory == v1::MEMORY_KIND_ARRAY) end.address = array;
  side.mutable_position()->set_x_bytes(take("XInBytes"));
  side.mutable_position()->set_y(take("Y"));
  side.mutable_position()->set_z(take("Z"));
  side.set_pitch(take("Pitch"));
  side.set_y_size(take("Height"));
  take("LOD");
}

void SetExtent(uint64_t width, uint64_t height, uint64_t depth, v1::Extent& extent) {
  extent.set_width_bytes(width);
  extent.set_height(std::max<uint64_t>(height, 1));
  extent.set_depth(std::max<uint64_t>(depth, 1));
}

}  // namespace

void ReadMemcpy(Label& label, v1::SnapshotNode& node, std::vector<AddressUse>& uses) {
  v1::MemcpyParameters& copy = *node.mutable_memcpy();
  CopyEnd source;
  CopyEnd destination;
  const auto read_kind = [&](absl::string_view kind) {
    return ReadCopyKind(kind, source, destination);
  };
  Numbers take(label);
  if (const std::optional<uint64_t> bytes = TakeBrief(label, read_kind)) {
    SetExtent(*bytes, 1, 1, *copy.mutable_extent());
  } else if (const std::optional<absl::string_view> type = label.Take("MemoryType")) {
    ReadDriverSide(*type, take, *copy.mutable_source(), source);
    ReadDriverSide(label.Take("MemoryType").value_or(""), take, *copy.mutable_destination(),
                   destination);
    SetExtent(take("WidthInBytes"), take("Height"), take("Depth"), *copy.mutable_extent());
  } else {
    label.TakeIf("kind", read_kind);
    ReadRuntimeSide(take, *copy.mutable_source(), source);
    ReadRuntimeSide(take, *copy.mutable_destination(), destination);
    SetExtent(take("Width"), take("Height"), take("Depth"), *copy.mutable_extent());
  }
  copy.set_direction(DirectionOf(source.memory, destination.memory));

  const auto finish = [&](v1::CopySideParameters& side, const CopyEnd& end, AddressUse::Role role) {
    side.set_is_array(end.memory == v1::MEMORY_KIND_ARRAY);
    side.set_x_size(side.pitch());
    if (take.complete() && end.address != 0) {
      uses.push_back({node.position(), role, end.address, end.memory});
    }
  };
  finish(*copy.mutable_source(), source, AddressUse::kSource);
  finish(*copy.mutable_destination(), destination, AddressUse::kDestination);
}

void ReadMemset(Label& label, v1::SnapshotNode& node, std::vector<AddressUse>& uses) {
  v1::MemsetParameters& memset = *node.mutable_memset();
  int64_t value = 0;
  if (const auto bytes = TakeBrief(label, [&](auto v) { return absl::SimpleAtoi(v, &value); })) {
    memset.set_value(value);
    memset.set_element_size(1);
    memset.set_width(*bytes);
    memset.set_height(1);
    return;
  }
  Numbers take(label);
  label.TakeIf("value", [&](auto text) { return absl::SimpleAtoi(text, &value); });
  memset.set_value(value);
  memset.set_element_size(take("elementSize"));
  memset.set_width(take("width"));
  memset.set_height(std::max<uint64_t>(take("height"), 1));
  const uint64_t pitch = take("pitch");
  memset.set_pitch(memset.height() > 1 ? pitch : 0);
  const uint64_t address = take("dptr");
  if (take.complete() && address != 0) {
    uses.push_back({node.position(), AddressUse::kMemset, address});
  }
}

void ReadAllocation(Label& label, v1::SnapshotNode& node, std::vector<AddressUse>& uses) {
  label.DropRow("poolProps");
  node.mutable_allocation()->set_size_bytes(label.TakeNumber("bytesize").value_or(0));
  if (const uint64_t address = label.TakeNumber("dptr").value_or(0); address != 0) {
    const bool allocates = node.kind() == v1::NODE_KIND_ALLOC;
    uses.push_back({node.position(), allocates ? AddressUse::kAlloc : AddressUse::kFree, address});
  }
}

}  // namespace gpugraph::dump
