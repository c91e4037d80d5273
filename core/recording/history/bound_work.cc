#include "core/recording/history/bound_work.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/text.h"
#include "core/model/kernel_name.h"
#include "core/model/signature.h"
#include "core/recording/history/places.h"

namespace gpugraph::recorder {
namespace {

constexpr size_t kMaxKnownKernels = 4096;

// As "std::array<char*, 3ul>", in which PyTorch passes the operands of elementwise kernels.
bool IsArrayOfPointers(const std::string& declaration) {
  const size_t open = declaration.find('<');
  const size_t comma = declaration.rfind(',');
  return open != std::string::npos && comma != std::string::npos && comma > open &&
         absl::EndsWithIgnoreCase(declaration.substr(0, open), "array") &&
         declaration[comma - 1] == '*';
}

// A word that is a whole argument holds no padding, so only its type can speak against it.
bool CertainlyPointer(const v1::KernelParameter* parameter, size_t argument_bytes) {
  if (parameter == nullptr) return argument_bytes == sizeof(uint64_t);
  if (argument_bytes == sizeof(uint64_t)) return parameter->kind() != v1::PARAMETER_KIND_SCALAR;
  return IsArrayOfPointers(parameter->declaration());
}

std::vector<Pointer> Candidates(const BoundWork& work) {
  std::vector<Pointer> found;
  if (const auto* kernel = std::get_if<native::Kernel>(&work.node)) {
    native::ForEachWord(kernel->arguments, [&](uint32_t argument, uint32_t offset, uint64_t word) {
      found.push_back(
          {word, 1, argument, offset,
           CertainlyPointer(work.Parameter(argument), kernel->arguments[argument].size())});
    });
  } else if (const auto* copy = std::get_if<native::Copy>(&work.node)) {
    for (const native::CopySide* side : {&copy->source, &copy->destination}) {
      if (side->memory == v1::MEMORY_KIND_ARRAY) continue;
      found.push_back(
          {side->base, side->position[0] + copy->extent[0], side == &copy->source ? 0U : 1U});
    }
  } else if (const auto* fill = std::get_if<native::Memset>(&work.node)) {
    found.push_back({fill->address, fill->width * fill->element_size});
  }
  return found;
}

}  // namespace

const v1::KernelParameter* BoundWork::Parameter(size_t argument) const {
  const bool told = kernel->parameters.size() == std::get<native::Kernel>(node).arguments.size();
  return told ? &kernel->parameters[argument] : nullptr;
}

const Pointer* BoundWork::PointerAt(uint32_t argument, uint32_t byte_offset) const {
  const auto found = std::ranges::find_if(pointers, [&](const Pointer& pointer) {
    return pointer.argument == argument && pointer.byte_offset == byte_offset;
  });
  return found == pointers.end() ? nullptr : &*found;
}

std::string BoundWork::Words() const {
  if (kernel != nullptr) return "the kernel " + Quote(OperationName(kernel->function));
  if (std::holds_alternative<native::Copy>(node)) return "a copy";
  return std::holds_alternative<native::Memset>(node) ? "a memset" : "a node";
}

std::shared_ptr<const KernelFacts> Binder::FactsOf(const std::string& symbol) {
  if (facts_.size() > kMaxKnownKernels) facts_.clear();
  std::shared_ptr<const KernelFacts>& facts = facts_[symbol];
  if (facts != nullptr) return facts;
  const std::string text = AsUtf8(symbol);
  const v1::KernelSignature signature = SignatureOfSymbol(text);
  return facts = std::make_shared<KernelFacts>(
             KernelFacts{text,
                         KernelName(text),
                         {signature.parameters().begin(), signature.parameters().end()}});
}

BoundWork Binder::Bind(Work work, const BoundWork* earlier) {
  BoundWork bound{std::move(work.node), work.known};
  if (std::holds_alternative<native::Kernel>(bound.node)) bound.kernel = FactsOf(work.symbol);
  for (Pointer& pointer : Candidates(bound)) {
    const Pointer* old =
        earlier == nullptr ? nullptr : earlier->PointerAt(pointer.argument, pointer.byte_offset);
    const bool kept = old != nullptr && old->address == pointer.address;
    pointer.region = kept ? old->region : memory_.regions.Find(pointer.address);
    pointer.block = kept ? old->block : memory_.blocks.Find(pointer.address);
    if (pointer.region != nullptr) bound.pointers.push_back(std::move(pointer));
  }
  return bound;
}

}  // namespace gpugraph::recorder
