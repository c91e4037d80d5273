#include "core/formats/graph_file/memory_nodes.h"

#include <vector>

#include "core/base/range_text.h"

namespace gpugraph::graph_file {
namespace {

v1::CopySide CopySide(const Value& value) {
  v1::CopySide side;
  if (!value.IsMap()) {
    *side.mutable_range() = Range(value);
    return side;
  }
  const Fields fields = value.Map("a side of a copy", {"buffer", "pitch", "height", "position"});
  *side.mutable_range() = Range(fields.Required("buffer").Mark("range"));
  side.set_pitch(fields["pitch"].Mark("pitch").Unsigned<uint64_t>());
  side.set_height(fields["height"].Mark("height").Unsigned<uint64_t>());
  if (const Value position = fields["position"].Mark("position")) {
    const std::vector<Value> at = position.Dimensions();
    side.mutable_position()->set_x_bytes(at[0].Unsigned<uint64_t>());
    side.mutable_position()->set_y(at[1].Unsigned<uint64_t>());
    side.mutable_position()->set_z(at[2].Unsigned<uint64_t>());
  }
  return side;
}

}  // namespace

v1::BufferRange Range(const Value& value) {
  absl::StatusOr<v1::BufferRange> range = ParseRange(value.Text());
  if (!range.ok()) value.Fail(range.status().message());
  return std::move(range).value_or(v1::BufferRange());
}

v1::Memcpy Memcpy(const Value& value) {
  const Fields fields = value.Map("a memcpy", {"from", "to", "extent"});
  const Value from = fields.Required("from");
  const Value to = fields.Required("to");
  v1::Memcpy copy;
  from.As("source", [&] { *copy.mutable_source() = CopySide(from); });
  to.As("destination", [&] { *copy.mutable_destination() = CopySide(to); });
  if (const Value extent = fields["extent"].Mark("extent")) {
    const std::vector<Value> sizes = extent.Dimensions();
    copy.mutable_extent()->set_width_bytes(sizes[0].Positive<uint64_t>());
    copy.mutable_extent()->set_height(sizes[1].Positive<uint64_t>());
    copy.mutable_extent()->set_depth(sizes[2].Positive<uint64_t>());
  }
  return copy;
}

v1::Memset Memset(const Value& value) {
  const Fields fields =
      value.Map("a memset", {"buffer", "value", "element_size", "width", "height", "pitch"});
  v1::Memset fill;
  *fill.mutable_range() = Range(fields.Required("buffer").Mark("range"));
  fill.set_value(fields["value"].Mark("value").Signed(v1::DATA_TYPE_I64));
  fill.set_element_size(fields["element_size"].Mark("element_size").Positive<uint32_t>());
  fill.set_width(fields["width"].Mark("width").Positive<uint64_t>());
  fill.set_height(fields["height"].Mark("height").Positive<uint64_t>());
  fill.set_pitch(fields["pitch"].Mark("pitch").Unsigned<uint64_t>());
  return fill;
}

}  // namespace gpugraph::graph_file
