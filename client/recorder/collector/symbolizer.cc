#include "client/recorder/collector/symbolizer.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/model/signature.h"
#include "core/recording/history/places.h"

namespace gpugraph::recorder {
namespace {

// Only what is in the file itself: the standard search may ask a server for more.
constexpr Dwfl_Callbacks kOwnFileOnly = {.find_debuginfo = [](Dwfl_Module*, void**, const char*,
                                                              Dwarf_Addr, const char*, const char*,
                                                              GElf_Word, char**) { return -1; }};

bool IsToolLibrary(const std::string& path) {
  constexpr absl::string_view kPrefixes[] = {
      "libcuda.", "libcudart",    "libcupti",     "libcublas",   "libcudnn",
      "libcufft", "libcurand",    "libcusolver",  "libcusparse", "libnccl",
      "libc10",   "libgpugraph-", "libsanitizer-"};
  const std::string name = std::filesystem::path(path).filename();
  return name.empty() || std::ranges::any_of(kPrefixes, [&](absl::string_view prefix) {
           return absl::StartsWith(name, prefix);
         });
}

bool IsLaunchStub(const std::string& function) {
  return absl::StrContains(function, "_device_stub_");
}

// The runtime, when it is linked statically or inlined from its header.
bool IsCudaRuntime(const std::string& function) {
  return absl::StartsWith(function, "__cuda") || absl::StartsWith(function, "libcudart_") ||
         (absl::StartsWith(function, "cuda") && absl::ascii_isupper(function[4]));
}

// Without namespaces and template arguments.
std::string BareName(const std::string& function) {
  const std::string name = function.substr(0, function.find('<'));
  return name.substr(name.find_last_of(": ") + 1);
}

v1::SourceLocation LocationOf(const char* symbol, const char* file, int line) {
  v1::SourceLocation location;
  if (symbol != nullptr) location.set_function(SignatureOfSymbol(AsUtf8(symbol)).name());
  location.set_file(AsUtf8(file));
  location.set_line(std::max(line, 0));
  return location;
}

int NumberOf(Dwarf_Die& scope, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&scope, name, &attribute), &number);
  return static_cast<int>(number);
}

// The scopes around an address as the machine code nests them, the innermost first.
std::vector<Dwarf_Die> ScopesAt(Dwarf_Die* unit, Dwarf_Addr address) {
  Dwarf_Die* lexical = nullptr;
  Dwarf_Die* nested = nullptr;
  const int count = unit != nullptr && dwarf_getscopes(unit, address, &lexical) > 0
                        ? dwarf_getscopes_die(lexical, &nested)
                        : 0;
  std::vector<Dwarf_Die> scopes(nested, nested + std::max(count, 0));
  std::free(lexical);
  std::free(nested);
  return scopes;
}

std::vector<v1::SourceLocation> LocationsAt(Dwfl_Module* module, const Frame& frame) {
  int line = 0;
  const char* file = dwfl_lineinfo(dwfl_module_getsrc(module, frame.position), nullptr, &line,
                                   nullptr, nullptr, nullptr);
  std::vector<v1::SourceLocation> locations;
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_addrdie(module, frame.position, &bias);
  for (Dwarf_Die& scope : ScopesAt(unit, frame.position - bias)) {
    Dwarf_Files* files = nullptr;
    if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine || file == nullptr ||
        dwarf_getsrcfiles(unit, &files, nullptr) != 0) {
      continue;
    }
    locations.push_back(LocationOf(dwarf_diename(&scope), file, line));
    file = dwarf_filesrc(files, NumberOf(scope, DW_AT_call_file), nullptr, nullptr);
    line = NumberOf(scope, DW_AT_call_line);
  }
  locations.push_back(LocationOf(dwfl_module_addrname(module, frame.position),
                                 file == nullptr ? frame.file.c_str() : file,
                                 file == nullptr ? 0 : line));
  return locations;
}

}  // namespace

const std::vector<v1::SourceLocation>& Symbolizer::Expand(const Frame& frame) {
  Object& object = objects_[frame.file];
  if (object.session == nullptr) {
    object.session = {dwfl_begin(&kOwnFileOnly), dwfl_end};
    object.module = dwfl_report_elf(object.session.get(), "", frame.file.c_str(), -1, 0, true);
    dwfl_report_end(object.session.get(), nullptr, nullptr);
  }
  std::vector<v1::SourceLocation>& locations = object.known[frame.position];
  if (locations.empty()) {
    locations = object.module == nullptr ? std::vector{LocationOf(nullptr, frame.file.c_str(), 0)}
                                         : LocationsAt(object.module, frame);
  }
  return locations;
}

v1::SourceLocation Symbolizer::Resolve(const std::vector<Frame>& stack) {
  std::string stub;
  for (const Frame& frame : stack) {
    if (IsToolLibrary(frame.file)) continue;
    for (const v1::SourceLocation& location : Expand(frame)) {
      const std::string name = BareName(location.function());
      // A launch goes through a host function of the kernel's own name, and then through its stub.
      const bool kernel = !name.empty() && absl::StrContains(stub, name);
      stub = IsLaunchStub(location.function()) ? location.function() : "";
      if (!kernel && stub.empty() && !IsCudaRuntime(name)) return location;
    }
  }
  return {};
}

}  // namespace gpugraph::recorder
