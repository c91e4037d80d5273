#include "client/cli/report/buffer_report.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/functional/function_ref.h"
#include "core/base/data_type.h"
#include "core/base/limits.h"
#include "core/base/range_text.h"
#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

constexpr size_t kValueColumns = 100;

absl::StatusOr<PrintedRange> ResolvePrint(const std::string& text, const v1::GraphSpec& spec) {
  GG_ASSIGN_OR_RETURN(const v1::BufferRange range, ParseRange(text));
  const auto buffer = std::ranges::find(spec.buffers(), range.buffer(), &v1::BufferSpec::name);
  if (buffer == spec.buffers().end()) {
    std::vector<absl::string_view> names;
    for (const v1::BufferSpec& other : spec.buffers()) names.push_back(other.name());
    return Invalid("The graph has no buffer ", Quote(range.buffer()), ".",
                   DidYouMean(range.buffer(), names));
  }
  if (buffer->memory() == v1::MEMORY_KIND_GRAPH) {
    return Invalid(Quote(buffer->name()), " is graph memory, which exists only during a launch. ",
                   "Copy it to another buffer, and print that.");
  }
  const uint64_t end = range.has_end() ? range.end() : buffer->count();
  if (range.begin() >= end || end > buffer->count()) {
    return Invalid(Quote(text), " is empty or reaches past the ", Count(buffer->count(), "element"),
                   " of ", Quote(buffer->name()), ".");
  }
  return PrintedRange{text, buffer->name(), range.begin(), end};
}

absl::Status ForEachValue(const PrintedRange& range, const client::Context& context,
                          absl::FunctionRef<void(const v1::Scalar&)> visit) {
  GG_ASSIGN_OR_RETURN(const client::Buffer buffer, context.OpenBuffer(range.buffer));
  const v1::DataType type = buffer.spec().type();
  const uint64_t size = SizeOf(type);
  std::string pending;  // a chunk may end inside an element
  return buffer.ReadChunks(range.begin * size, (range.end - range.begin) * size,
                           [&](absl::string_view chunk) {
                             absl::StrAppend(&pending, chunk);
                             size_t at = 0;
                             for (; at + size <= pending.size(); at += size) {
                               uint64_t bits = 0;
                               std::memcpy(&bits, &pending[at], size);
                               visit(ScalarFromBits(bits, type));
                             }
                             pending.erase(0, at);
                           });
}

absl::Status PrintValues(const PrintedRange& range, const client::Context& context,
                         Output& output) {
  std::string text = absl::StrCat(Printable(range.text), " = [");
  size_t line_start = 0;
  bool first = true;
  GG_RETURN_IF_ERROR(ForEachValue(range, context, [&](const v1::Scalar& value) {
    const std::string number = ScalarText(value);
    if (!std::exchange(first, false)) text += ", ";
    if (text.size() - line_start + number.size() >= kValueColumns && text.back() == ' ') {
      text.back() = '\n';
      if (text.size() > kChunkBytes) output.Print(std::exchange(text, ""));
      line_start = text.size();
      text += "  ";
    }
    text += number;
  }));
  output.Print(text + "]\n");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<PrintedRange>> ResolvePrints(const std::vector<std::string>& texts,
                                                        const v1::GraphSpec& spec) {
  std::vector<PrintedRange> ranges;
  for (const std::string& text : texts) {
    if (std::ranges::count(ranges, text, &PrintedRange::text) != 0) continue;
    absl::StatusOr<PrintedRange> range = ResolvePrint(text, spec);
    if (!range.ok()) return Invalid("--print: ", range.status().message());
    ranges.push_back(*std::move(range));
  }
  return ranges;
}

absl::Status ReportBuffers(const std::vector<PrintedRange>& ranges, const client::Context& context,
                           Output& output) {
  JsonObject buffers;
  for (const PrintedRange& range : ranges) {
    if (!output.as_json()) {
      GG_RETURN_IF_ERROR(PrintValues(range, context, output));
      continue;
    }
    Json values = Json::Array();
    GG_RETURN_IF_ERROR(ForEachValue(
        range, context, [&](const v1::Scalar& value) { values.Append(Json::Number(value)); }));
    buffers.Set(range.text, std::move(values));
  }
  output.json().Set("buffers", buffers);
  return absl::OkStatus();
}

}  // namespace gpugraph::cli
