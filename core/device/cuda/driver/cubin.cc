#include "core/device/cuda/driver/cubin.h"

#include <set>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace gpugraph::cuda {
namespace {

// Where in the constant bank each argument starts, by the attributes of a function.
std::vector<uint32_t> ArgumentOffsets(absl::string_view attributes) {
  struct Attribute {
    uint8_t format;
    uint8_t kind;
    uint16_t size;
    uint32_t symbol;
    uint16_t first;
    uint16_t second;
  };
  constexpr uint8_t kSizedFormat = 4;
  constexpr uint8_t kBank = 0x0A;
  constexpr uint8_t kParameter = 0x17;
  constexpr uint8_t kLargeParameter = 0x45;
  std::vector<uint32_t> offsets;
  uint32_t base = 0;
  for (size_t at = 0; at < attributes.size();) {
    const auto one = ReadAt<Attribute>(attributes, at);
    at += offsetof(Attribute, symbol) + (one.format == kSizedFormat ? one.size : 0);
    if (one.kind == kBank) base = one.first;
    if (one.kind != kParameter && one.kind != kLargeParameter) continue;
    offsets.resize(std::max<size_t>(offsets.size(), one.first + 1));
    offsets[one.first] = one.second;
  }
  for (uint32_t& offset : offsets) offset += base;
  return offsets;
}

}  // namespace

Cubin::Cubin(absl::string_view bytes) : bytes_(bytes) {
  if (absl::StartsWith(bytes, ELFMAG)) file_ = ReadAt<Elf64_Ehdr>(bytes, 0);
}

uint32_t Cubin::architecture() const {
  return file_.e_flags >> (file_.e_ident[EI_ABIVERSION] < 8 ? 0 : 8) & 0xFF;
}

Elf64_Shdr Cubin::Section(uint64_t index) const {
  return ReadAt<Elf64_Shdr>(bytes_, file_.e_shoff + index * sizeof(Elf64_Shdr));
}

absl::string_view Cubin::BytesOf(const Elf64_Shdr& section) const {
  return Part(bytes_, section.sh_offset, section.sh_size);
}

absl::string_view Cubin::TextAt(uint32_t table, uint32_t offset) const {
  const absl::string_view rest = Part(BytesOf(Section(table)), offset, bytes_.size());
  return rest.substr(0, rest.find('\0'));
}

absl::string_view Cubin::NameOf(const Elf64_Shdr& section) const {
  return TextAt(file_.e_shstrndx, section.sh_name);
}

std::vector<Cubin::Symbol> Cubin::SymbolsOfType(int type) const {
  // Later toolkits have a type of their own for variables.
  constexpr int kCudaObject = 13;
  std::vector<Symbol> symbols;
  for (uint32_t index = 0; index < section_count(); ++index) {
    const Elf64_Shdr table = Section(index);
    for (size_t at = 0; table.sh_type == SHT_SYMTAB && at < BytesOf(table).size();
         at += sizeof(Elf64_Sym)) {
      const auto entry = ReadAt<Elf64_Sym>(BytesOf(table), at);
      const int has = ELF64_ST_TYPE(entry.st_info);
      if ((has == kCudaObject ? STT_OBJECT : has) != type || entry.st_shndx == SHN_UNDEF) continue;
      symbols.push_back({TextAt(table.sh_link, entry.st_name), entry});
    }
  }
  return symbols;
}

std::vector<absl::string_view> Cubin::Functions() const {
  std::vector<absl::string_view> names;
  for (const Symbol& symbol : SymbolsOfType(STT_FUNC)) names.push_back(symbol.name);
  return names;
}

std::vector<Cubin::Code> Cubin::Codes() const {
  std::vector<Code> codes;
  for (uint32_t index = 0; index < section_count(); ++index) {
    const Elf64_Shdr about = Section(index);
    if (!absl::StartsWith(NameOf(about), ".nv.info.")) continue;
    const Elf64_Shdr code = Section(about.sh_info);
    absl::string_view symbol = NameOf(code);
    if (!absl::ConsumePrefix(&symbol, ".text.")) continue;
    codes.push_back({symbol, BytesOf(code), ArgumentOffsets(BytesOf(about)), about.sh_info});
  }
  return codes;
}

std::vector<Elf64_Rela> Cubin::Relocations(const Elf64_Shdr& table) const {
  std::vector<Elf64_Rela> all;
  if (table.sh_type != SHT_REL && table.sh_type != SHT_RELA) return all;
  const size_t size = table.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
  for (size_t at = 0; at < BytesOf(table).size(); at += size) {
    all.push_back(ReadAt<Elf64_Rela>(Part(BytesOf(table), at, size), 0));
  }
  return all;
}

std::vector<Cubin::Reference> Cubin::ReferencesIn(absl::string_view section) const {
  std::vector<Reference> references;
  for (uint32_t index = 0; index < section_count(); ++index) {
    const Elf64_Shdr table = Section(index);
    const Elf64_Shdr target = Section(table.sh_info);
    if (NameOf(target) != section) continue;
    for (const Elf64_Rela& one : Relocations(table)) {
      const absl::string_view word = Part(BytesOf(target), one.r_offset, sizeof(uint64_t));
      if (word.size() < sizeof(uint64_t)) continue;
      const auto symbol = ReadAt<Elf64_Sym>(BytesOf(Section(table.sh_link)),
                                            ELF64_R_SYM(one.r_info) * sizeof(Elf64_Sym));
      references.push_back({target.sh_offset + one.r_offset, symbol.st_shndx,
                            symbol.st_value + one.r_addend + ReadAt<uint64_t>(word, 0)});
    }
  }
  return references;
}

std::vector<absl::string_view> Cubin::PlainVariables() const {
  std::set<std::pair<uint32_t, uint64_t>> relocated;
  for (uint32_t index = 0; index < section_count(); ++index) {
    const Elf64_Shdr table = Section(index);
    for (const Elf64_Rela& one : Relocations(table)) relocated.emplace(table.sh_info, one.r_offset);
  }
  std::vector<absl::string_view> names;
  for (const auto& [name, entry] : SymbolsOfType(STT_OBJECT)) {
    const absl::string_view section = NameOf(Section(entry.st_shndx));
    const bool users = absl::StartsWith(section, ".nv.global") || section == ".nv.constant3";
    const bool literal = absl::StartsWith(name, "$") || absl::StartsWith(name, "__unnamed_");
    const auto next = relocated.lower_bound({entry.st_shndx, entry.st_value});
    const bool has_address = next != relocated.end() && next->first == entry.st_shndx &&
                             next->second - entry.st_value < entry.st_size;
    if (users && !literal && !has_address && entry.st_size > 0) names.push_back(name);
  }
  return names;
}

}  // namespace gpugraph::cuda
