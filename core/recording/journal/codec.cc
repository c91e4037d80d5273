#include "core/recording/journal/codec.h"

#include <cstring>
#include <type_traits>

namespace gpugraph::recorder {
namespace {

template <typename T>
  requires requires(T value) { value.Fields(); }
auto FieldsOf(T& value) {
  return value.Fields();
}
auto FieldsOf(native::Kernel& k) {
  return std::tie(k.function, k.grid, k.block, k.shared_memory_bytes, k.priority, k.cooperative,
                  k.cluster, k.cluster_policy, k.arguments);
}
auto FieldsOf(native::Conditional& c) { return std::tie(c.type, c.condition, c.bodies); }
auto FieldsOf(MeasuredKernel& m) { return std::tie(m.kernel, m.runs, m.overflowed, m.after); }

// One walk over a value serves both directions.
template <bool kWriting>
class Coder {
 public:
  template <typename T>
  void Code(T& value) {
    if constexpr (requires { value.index(); }) {
      CodeVariant(value, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      CodeBytes(&value, sizeof(value));
    } else if constexpr (requires { value.resize(0); }) {
      CodeList(value);
    } else {
      std::apply([this](auto&... fields) { (this->Code(fields), ...); }, FieldsOf(value));
    }
  }

  void Code(native::Arguments& arguments) {
    std::vector<std::string> each(arguments.size());
    for (size_t i = 0; i < each.size(); ++i) each[i] = std::string(arguments[i]);
    Code(each);
    if (kWriting) return;
    for (const std::string& bytes : each) arguments.Add(bytes.data(), bytes.size());
  }

  std::string written;
  absl::string_view unread;
  bool whole = true;

 private:
  bool StillWholeWith(size_t bytes) {
    whole = whole && bytes <= unread.size();
    return whole;
  }

  void CodeBytes(void* data, size_t size) {
    if (kWriting) {
      written.append(static_cast<const char*>(data), size);
    } else if (StillWholeWith(size) && size > 0) {
      std::memcpy(data, unread.data(), size);
      unread.remove_prefix(size);
    }
  }

  template <typename List>
  void CodeList(List& list) {
    using Item = typename List::value_type;
    uint32_t size = list.size();
    Code(size);
    if (!kWriting && !StillWholeWith(size)) return;
    if constexpr (std::is_trivially_copyable_v<Item>) {
      list.resize(size);
      CodeBytes(list.data(), size * sizeof(Item));
    } else {
      for (uint32_t i = 0; i < size && whole; ++i) Code(kWriting ? list[i] : list.emplace_back());
    }
  }

  template <typename Variant, size_t... kIndex>
  void CodeVariant(Variant& value, std::index_sequence<kIndex...> /*all*/) {
    uint8_t index = value.index();
    Code(index);
    if (!kWriting) whole &= ((index == kIndex && (value.template emplace<kIndex>(), true)) || ...);
    std::visit([this](auto& chosen) { this->Code(chosen); }, value);
  }
};

}  // namespace

std::string Encode(Event event) {
  Coder<true> coder;
  coder.Code(event);
  return std::move(coder.written);
}

std::optional<Event> Decode(absl::string_view bytes) {
  Coder<false> coder;
  coder.unread = bytes;
  Event event;
  coder.Code(event);
  if (!coder.whole || !coder.unread.empty()) return std::nullopt;
  return event;
}

}  // namespace gpugraph::recorder
