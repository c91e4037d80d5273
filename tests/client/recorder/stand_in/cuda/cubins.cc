#include "tests/client/recorder/stand_in/cuda/cubins.h"

#include <elf.h>

#include <string>

#include "tests/client/recorder/stand_in/cuda/entry.h"

namespace gpugraph::stand_in {
namespace {

template <typename T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string CubinOf(const Image& image) {
  enum : uint16_t { kNames = 1, kSymbols, kData, kSections };
  std::string names(1, '\0');
  const auto add_name = [&](const std::string& name) {
    return static_cast<uint32_t>(std::exchange(names, names + name + '\0').size());
  };
  std::string symbols =
      BytesOf(Elf64_Sym{add_name(kVariable), STT_OBJECT, 0, kData, 0, sizeof(int)});
  for (const KernelCode& code : image) {
    symbols += BytesOf(Elf64_Sym{add_name(code.symbol), STT_FUNC, 0, SHN_ABS});
  }
  Elf64_Shdr sections[kSections] = {};
  constexpr size_t kHeaders = sizeof(Elf64_Ehdr) + sizeof(sections);
  sections[kData] = {.sh_name = add_name(".nv.global"), .sh_type = SHT_NOBITS};
  sections[kNames] = {.sh_type = SHT_STRTAB, .sh_offset = kHeaders, .sh_size = names.size()};
  sections[kSymbols] = {.sh_type = SHT_SYMTAB,
                        .sh_offset = kHeaders + names.size(),
                        .sh_size = symbols.size(),
                        .sh_link = kNames};
  const Elf64_Ehdr file{.e_ident = ELFMAG,
                        .e_shoff = sizeof(file),
                        .e_flags = 90,
                        .e_shnum = kSections,
                        .e_shstrndx = kNames};
  return BytesOf(file) + BytesOf(sections) + names + symbols;
}

}  // namespace

void AnnounceModule(const Image& image, uint32_t id) {
  if (!TheSubscription().hears_of_modules) return;
  const std::string cubin = CubinOf(image);
  CUpti_ModuleResourceData module{id, cubin.size(), cubin.data()};
  const CUpti_ResourceData resource{.context = TheContext(), .resourceDescriptor = &module};
  TheSubscription().callback.load()(TheSubscription().user, CUPTI_CB_DOMAIN_RESOURCE,
                                    CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
}

}  // namespace gpugraph::stand_in
