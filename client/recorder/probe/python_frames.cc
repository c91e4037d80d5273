#include "client/recorder/probe/python_frames.h"

#include <dlfcn.h>

#include <algorithm>
#include <codecvt>
#include <cstdio>
#include <cstring>
#include <locale>

#include "absl/strings/match.h"

namespace gpugraph::recorder {
namespace {

// Byte offsets in CPython's own structs, for which it has no accessor that works without the GIL.
struct PythonLayout {
  int minor;
  int frame_in_thread;
  int frame_in_c_frame;  // or -1 if the thread points straight at the frame
  int code_in_frame;
  int caller_in_frame;
  int file_in_code;  // the function's name follows it
};

constexpr PythonLayout kPythonLayouts[] = {
    {9, 24, -1, 32, 24, 104}, {10, 24, -1, 32, 24, 104}, {11, 56, 8, 32, 48, 112},
    {12, 56, 0, 0, 8, 112},   {13, 72, -1, 0, 8, 112},   {14, 72, -1, 0, 8, 112},
};
constexpr int kTypeInObject = 8;
constexpr int kInstructionInFrame311 = 56;
constexpr int kInstructionsInCode311 = 184;

const char* PointerAt(const char* object, int offset) {
  uintptr_t pointer = 0;
  std::memcpy(&pointer, object + offset, sizeof(pointer));
  return reinterpret_cast<const char*>(pointer);
}

template <typename Function>
Function* PythonSymbol(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

class Interpreter {
 public:
  Interpreter() {
    auto* version = PythonSymbol<const char*()>("Py_GetVersion");
    int minor = 0;
    if (version == nullptr || absl::StrContains(version(), "free-threading") ||
        std::sscanf(version(), "3.%d", &minor) != 1 || thread_ == nullptr) {
      return;
    }
    const auto* found = std::ranges::find(kPythonLayouts, minor, &PythonLayout::minor);
    if (found != std::end(kPythonLayouts)) layout_ = found;
  }

  const char* Innermost() const {
    const char* thread = layout_ != nullptr && initialized_() != 0 ? thread_() : nullptr;
    const char* top = thread == nullptr ? nullptr : PointerAt(thread, layout_->frame_in_thread);
    if (top == nullptr || layout_->frame_in_c_frame < 0) return top;
    return PointerAt(top, layout_->frame_in_c_frame);
  }
  const char* Caller(const char* frame) const { return PointerAt(frame, layout_->caller_in_frame); }

  // Empty for a frame of the interpreter's own.
  std::string File(const char* frame) const {
    const char* code = Code(frame);
    if (code == nullptr || PointerAt(code, kTypeInObject) != code_type_) return "";
    return Text(PointerAt(code, layout_->file_in_code));
  }
  std::string Function(const char* frame) const {
    return Text(PointerAt(Code(frame), layout_->file_in_code + sizeof(void*)));
  }
  int Line(const char* frame) const {
    if (layout_->minor != 11) return (layout_->minor < 11 ? old_line_ : line_)(frame);
    return line_at_(Code(frame), PointerAt(frame, kInstructionInFrame311) - Code(frame) -
                                     kInstructionsInCode311);
  }

 private:
  // From 3.14 on, its low bits are tags.
  const char* Code(const char* frame) const {
    const char* tagged = PointerAt(frame, layout_->code_in_frame);
    return tagged - reinterpret_cast<uintptr_t>(tagged) % 4;
  }

  std::string Text(const char* string) const {
    std::u32string characters(std::max<ssize_t>(length_(string), 0), 0);
    for (size_t i = 0; i < characters.size(); ++i) characters[i] = character_(string, i);
    return std::wstring_convert<std::codecvt_utf8<char32_t>, char32_t>("?").to_bytes(characters);
  }

  const PythonLayout* layout_ = nullptr;
  const char* code_type_ = PythonSymbol<const char>("PyCode_Type");
  int (*initialized_)() = PythonSymbol<int()>("Py_IsInitialized");
  const char* (*thread_)() = PythonSymbol<const char*()>("PyGILState_GetThisThreadState");
  int (*old_line_)(const char*) = PythonSymbol<int(const char*)>("PyFrame_GetLineNumber");
  int (*line_)(const char*) = PythonSymbol<int(const char*)>("PyUnstable_InterpreterFrame_GetLine");
  int (*line_at_)(const char*, int) = PythonSymbol<int(const char*, int)>("PyCode_Addr2Line");
  ssize_t (*length_)(const char*) = PythonSymbol<ssize_t(const char*)>("PyUnicode_GetLength");
  uint32_t (*character_)(const char*, ssize_t) =
      PythonSymbol<uint32_t(const char*, ssize_t)>("PyUnicode_ReadChar");
};

// A model in a package, such as torchvision's, is the user's concern. What runs it is not.
bool IsFrameworkFile(absl::string_view file) {
  constexpr absl::string_view kPackages = "-packages/";
  const size_t at = file.rfind(kPackages);
  if (at == absl::string_view::npos) {
    return absl::StrContains(file, "/lib/python3") || absl::StrContains(file, "/torchinductor_") ||
           absl::StartsWith(file, "<frozen") || file == "<shim>";
  }
  file.remove_prefix(at + kPackages.size());
  const absl::string_view package = file.substr(0, file.find('/'));
  constexpr absl::string_view kFrameworks[] = {"cuda",  "cupy",   "cupy_backends", "cupyx",
                                               "jax",   "jaxlib", "numba",         "numba_cuda",
                                               "torch", "triton"};
  return std::ranges::count(kFrameworks, package) != 0;
}

}  // namespace

std::optional<PythonPlace> CurrentPythonPlace() {
  static const Interpreter python;
  PythonPlace place;
  const char* chosen = nullptr;
  for (const char* frame = python.Innermost(); frame != nullptr; frame = python.Caller(frame)) {
    std::string file = python.File(frame);
    if (file.empty()) continue;
    place.in_graph_trees |= absl::EndsWith(file, "/_inductor/cudagraph_trees.py");
    const bool users = !IsFrameworkFile(file);
    if (users || chosen == nullptr) {
      chosen = frame;
      place.frame.file = std::move(file);
    }
    if (users) break;
  }
  if (chosen == nullptr) return std::nullopt;
  place.frame.position = std::max(python.Line(chosen), 0);
  place.frame.function = python.Function(chosen);
  return place;
}

}  // namespace gpugraph::recorder
