// NVIDIA's libraries, loaded at run time so that one package runs with or without them.
#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <string>

// A member that holds the function `name` of `library`, or null. A name that the headers redefine,
// such as cuMemAlloc, gives the versioned symbol that matches its declaration.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define GG_LIBRARY_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(Find(library, GG_SYMBOL_TEXT(name)))
// NOLINTEND(bugprone-macro-parentheses)
#define GG_SYMBOL_TEXT(name) #name

namespace gpugraph::cuda {

inline void* Find(void* library, const char* symbol) {
  return library == nullptr ? nullptr : dlsym(library, symbol);
}

// CUDA_HOME, or /usr/local/cuda.
std::string ToolkitFolder();

// Opens libNAME.so of the newest major version that the driver can serve, from the loader's path or
// the toolkit's folder. Null if there is none. It stays loaded.
void* OpenToolkitLibrary(const std::string& name, int driver_major);

// The folder of the library that holds a function.
std::filesystem::path FolderOf(const void* function);

}  // namespace gpugraph::cuda
