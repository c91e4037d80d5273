// The sections and symbols of a cubin. Whatever lies beyond its bytes reads as zeros.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

namespace gpugraph::cuda {

inline absl::string_view Part(absl::string_view bytes, uint64_t offset, uint64_t size) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()), size);
}

template <typename T>
T ReadAt(absl::string_view bytes, uint64_t offset) {
  T value{};
  Part(bytes, offset, sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
  return value;
}

class Cubin {
 public:
  struct Code {
    absl::string_view symbol;
    absl::string_view bytes;
    // In the constant bank.
    std::vector<uint32_t> argument_offsets;
    uint32_t section = 0;
  };
  // An address that the loader fills in.
  struct Reference {
    // Of its 8 bytes, in the cubin.
    uint64_t position = 0;
    uint32_t section = 0;
    uint64_t offset = 0;
  };

  // Anything but ELF has no sections.
  explicit Cubin(absl::string_view bytes);

  // 90 for compute capability 9.0.
  uint32_t architecture() const;

  std::vector<absl::string_view> Functions() const;
  std::vector<Code> Codes() const;
  std::vector<Reference> ReferencesIn(absl::string_view section) const;
  // The __device__ and __constant__ variables, but for those that the loader puts addresses into.
  std::vector<absl::string_view> PlainVariables() const;

 private:
  struct Symbol {
    absl::string_view name;
    Elf64_Sym entry;
  };

  uint32_t section_count() const { return file_.e_shnum; }
  Elf64_Shdr Section(uint64_t index) const;
  absl::string_view NameOf(const Elf64_Shdr& section) const;
  absl::string_view BytesOf(const Elf64_Shdr& section) const;
  // Empty unless it is a table of them.
  std::vector<Elf64_Rela> Relocations(const Elf64_Shdr& table) const;
  absl::string_view TextAt(uint32_t table, uint32_t offset) const;
  std::vector<Symbol> SymbolsOfType(int type) const;

  absl::string_view bytes_;
  Elf64_Ehdr file_{};
};

}  // namespace gpugraph::cuda
