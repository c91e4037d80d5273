#include "core/device/cuda/meter/machine_code.h"

#include <algorithm>
#include <array>

#include "core/device/cuda/driver/cubin.h"

namespace gpugraph::cuda::meter {
namespace {

// From sm_70 on. The numbers were read off nvdisasm's listings for sm_75 to sm_120.
struct Instruction {
  uint32_t opcode() const { return low & 0x1FF; }
  uint32_t ordering() const { return high >> 13 & 0xF; }
  // The bytes of the first constant bank that it names outright. Empty if there are none.
  std::pair<uint32_t, uint32_t> ConstantRead() const;

  uint64_t low = 0;
  uint64_t high = 0;
};
constexpr std::array<uint32_t, 4> kLoadsAndStores = {0x180, 0x181, 0x185, 0x186};
constexpr uint32_t kTensorLoad = 0x1B4;
constexpr uint32_t kTensorStore = 0x1B5;
constexpr uint32_t kTensorReduction = 0x1B6;

std::pair<uint32_t, uint32_t> Instruction::ConstantRead() const {
  constexpr uint32_t kLoad = 0x182;
  constexpr uint32_t kUniformLoad = 0x0B9;
  constexpr uint32_t kLaterUniformLoad = 0x1AC;
  constexpr uint32_t kFirstOnDoubles = 0x28;
  constexpr uint32_t kLastOnDoubles = 0x2B;
  constexpr std::array<uint32_t, 8> kBytesOfLoad = {1, 1, 2, 2, 4, 8, 16, 0};
  const uint32_t form = low >> 9 & 7;
  const bool indexed =
      (opcode() == kLoad || opcode() == kLaterUniformLoad) && (low >> 24 & 0xFF) != 0xFF;
  if ((form != 3 && form != 5) || (low >> 54 & 0x1F) != 0 || indexed) return {};
  const uint32_t offset = low >> (opcode() == kLaterUniformLoad ? 37 : 38) & 0xFFFF;
  if (opcode() == kLoad || opcode() == kUniformLoad || opcode() == kLaterUniformLoad) {
    return {offset, offset + kBytesOfLoad[high >> 9 & 7]};
  }
  if (opcode() >= kLoadsAndStores[0]) return {};
  return {offset, offset + (opcode() >= kFirstOnDoubles && opcode() <= kLastOnDoubles ? 8 : 4)};
}

CodeTraits TraitsOf(absl::string_view code, const std::vector<uint32_t>& offsets,
                    uint32_t architecture) {
  // Strong, with the scope of the device and of the system.
  const auto strong = architecture < 80 ? std::array{0xAU, 0xBU} : std::array{0x7U, 0xAU};
  CodeTraits traits;
  traits.argument_reads.resize(offsets.size());
  for (size_t at = 0; at < code.size(); at += sizeof(Instruction)) {
    const auto instruction = ReadAt<Instruction>(code, at);
    const uint32_t opcode = instruction.opcode();
    const auto [begin, end] = instruction.ConstantRead();
    for (uint32_t byte = begin; byte < end; ++byte) {
      const size_t next = std::ranges::upper_bound(offsets, byte) - offsets.begin();
      if (next == 0 || byte - offsets[next - 1] >= 64) break;
      traits.argument_reads[next - 1] |= uint64_t{1} << (byte - offsets[next - 1]);
    }
    if (opcode < kLoadsAndStores[0]) continue;
    traits.signals |= std::ranges::count(kLoadsAndStores, opcode) != 0 &&
                      std::ranges::count(strong, instruction.ordering()) != 0;
    if (architecture < 90) continue;
    traits.loads_tensors |= opcode == kTensorLoad;
    traits.stores_tensors |= opcode == kTensorStore || opcode == kTensorReduction;
  }
  return traits;
}

}  // namespace

void ScanCubin(absl::string_view cubin,
               absl::FunctionRef<void(absl::string_view symbol, CodeTraits traits)> visit) {
  const Cubin file(cubin);
  for (const Cubin::Code& code : file.Codes()) {
    visit(code.symbol, TraitsOf(code.bytes, code.argument_offsets, file.architecture()));
  }
}

}  // namespace gpugraph::cuda::meter
