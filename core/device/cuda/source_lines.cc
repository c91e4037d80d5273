#include "core/device/cuda/source_lines.h"

#include <elfutils/libdw.h>

#include <cstring>
#include <filesystem>
#include <memory>

#include "core/device/cuda/driver/cubin.h"

namespace gpugraph::cuda {
namespace {

constexpr int kSectionShift = 32;

uint32_t OwnLine(Dwarf_Lines* lines, Dwarf_Line* line, const std::filesystem::path& file) {
  for (; line != nullptr; line = dwarf_linecontext(lines, line)) {
    const char* source = dwarf_linesrc(line, nullptr, nullptr);
    int number = 0;
    if (source != nullptr && std::filesystem::path(source).filename() == file.filename() &&
        dwarf_lineno(line, &number) == 0) {
      return number;
    }
  }
  return 0;
}

}  // namespace

// Each kernel's code starts at 0 until it is relocated, which libdw cannot do for a GPU.
SourceLines::SourceLines(std::string cubin, const std::string& file) {
  const Cubin parts(cubin);
  for (const Cubin::Code& code : parts.Codes()) {
    starts_[std::string(code.symbol)] = uint64_t{code.section} << kSectionShift;
  }
  for (const Cubin::Reference& one : parts.ReferencesIn(".debug_line")) {
    const uint64_t address = (uint64_t{one.section} << kSectionShift) + one.offset;
    std::memcpy(cubin.data() + one.position, &address, sizeof(address));
  }
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(cubin.data(), cubin.size()),
                                                     elf_end);
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      elf == nullptr ? nullptr : dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* lines = nullptr;
  size_t count = 0;
  for (Dwarf_Off at = 0;
       dwarf_next_lines(dwarf.get(), at, &at, &unit, nullptr, nullptr, &lines, &count) == 0;) {
    for (size_t i = 0; i < count; ++i) {
      Dwarf_Addr address = 0;
      dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
      lines_[address] = OwnLine(lines, dwarf_onesrcline(lines, i), file);
    }
  }
}

uint32_t SourceLines::LineOf(const std::string& symbol, uint64_t offset) const {
  const auto start = starts_.find(symbol);
  if (start == starts_.end()) return 0;
  auto row = lines_.upper_bound(start->second + offset);
  // What lies past the last row is another function's.
  if (row == lines_.begin() || row == lines_.end() ||
      row->first >> kSectionShift != start->second >> kSectionShift) {
    return 0;
  }
  return (--row)->first >= start->second ? row->second : 0;
}

}  // namespace gpugraph::cuda
