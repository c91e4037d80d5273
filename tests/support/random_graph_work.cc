#include "tests/support/random_graph_work.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "core/base/data_type.h"

namespace gpugraph::test {

v1::Argument RangeArgument(const std::string& buffer, uint64_t begin, uint64_t count) {
  v1::Argument argument;
  argument.mutable_buffer()->set_buffer(buffer);
  argument.mutable_buffer()->set_begin(begin);
  argument.mutable_buffer()->set_end(begin + count);
  return argument;
}

v1::Argument NumberArgument(int64_t number) {
  v1::Argument argument;
  argument.mutable_scalar()->set_integer(number);
  return argument;
}

v1::Node BuiltinNode(const std::string& function, const std::vector<v1::Argument>& args) {
  v1::Node node;
  node.mutable_kernel()->set_function(function);
  node.mutable_kernel()->mutable_args()->Add(args.begin(), args.end());
  return node;
}

RandomWork::RandomWork(Dice dice, const RandomGraphOptions& options, const v1::GraphSpec& spec)
    : dice_(dice), options_(options), spec_(spec) {
  for (const v1::BufferSpec& buffer : spec.buffers()) {
    if (absl::StrContains(buffer.name(), ".data")) linear_.push_back(buffer);
    if (absl::StrContains(buffer.name(), ".array")) arrays_.push_back(buffer);
  }
}

v1::Node RandomWork::Any(bool in_conditional) {
  if (options_.pitched_copies && dice_.OneIn(6)) return PitchedCopy();
  if (options_.arrays && !in_conditional && dice_.OneIn(6)) return ArrayCopy();
  if (dice_.OneIn(6)) return Memset();
  return dice_.OneIn(6) ? Copy() : Kernel();
}

v1::Argument RandomWork::SmallNumber() {
  v1::Argument argument = NumberArgument(dice_.Below(4));
  if (!spec_.variables().empty() && dice_.OneIn(2)) {
    argument.set_variable(dice_.Among(spec_.variables()).name());
  }
  return argument;
}

v1::Argument RandomWork::OneElement() { return RangeIn(dice_.Among(linear_), 1); }

v1::Argument RandomWork::RangeIn(const v1::BufferSpec& buffer, uint64_t count) {
  return RangeArgument(buffer.name(), dice_.Between(0, buffer.count() - count), count);
}

v1::Argument RandomWork::RangeApartFrom(const v1::Argument& other, v1::DataType type) {
  const v1::BufferRange& taken = other.buffer();
  while (true) {
    const v1::BufferSpec& buffer = dice_.Among(linear_);
    if (buffer.type() != type) continue;
    v1::Argument argument = RangeIn(buffer, taken.end() - taken.begin());
    const v1::BufferRange& range = argument.buffer();
    if (range.buffer() != taken.buffer() || range.end() <= taken.begin() ||
        range.begin() >= taken.end()) {
      return argument;
    }
  }
}

v1::BufferRange RandomWork::RoomIn(const v1::BufferSpec& buffer, uint64_t bytes) {
  v1::BufferRange range;
  range.set_buffer(buffer.name());
  range.set_begin(dice_.Between(0, (kRandomBufferBytes - bytes) / 8) * 8 / SizeOf(buffer.type()));
  return range;
}

v1::Node RandomWork::Kernel() {
  const v1::BufferSpec& buffer = dice_.Among(linear_);
  if (dice_.OneIn(10)) return BuiltinNode("increment", {RangeIn(buffer, buffer.count())});
  // A third of the buffer at most, which leaves room for a range apart.
  const v1::Argument out = RangeIn(buffer, dice_.Between(1, buffer.count() / 3));
  const v1::Argument x = RangeApartFrom(out, buffer.type());
  const v1::Argument y = dice_.OneIn(4) ? out : RangeApartFrom(out, buffer.type());
  const v1::Argument result = RangeIn(buffer, 1);
  const v1::Argument a = SmallNumber();
  const std::pair<const char*, std::vector<v1::Argument>> calls[] = {
      {"fill", {a, out}},   {"iota", {out}},       {"scale", {a, out}},
      {"increment", {out}}, {"axpy", {a, x, out}}, {"add", {x, y, out}},
      {"sum", {x, result}}, {"smooth", {x, out}},  {"max_diff", {x, y, result}}};
  const auto& [function, args] = dice_.Among(calls);
  return BuiltinNode(function, args);
}

v1::Node RandomWork::Copy() {
  const v1::BufferSpec& buffer = dice_.Among(linear_);
  const v1::Argument to = RangeIn(buffer, dice_.Between(1, buffer.count() / 3));
  v1::Node node;
  v1::Memcpy& copy = *node.mutable_memcpy();
  *copy.mutable_source()->mutable_range() = RangeApartFrom(to, buffer.type()).buffer();
  *copy.mutable_destination()->mutable_range() = to.buffer();
  return node;
}

// For rows of up to 16 bytes. There are few pitches, so that copies often interleave.
v1::CopySide RandomWork::PitchedSide(const v1::BufferSpec& buffer, const v1::Extent& extent,
                                     uint64_t unit) {
  v1::CopySide side;
  v1::Position& at = *side.mutable_position();
  side.set_pitch(dice_.OneIn(3) ? 16 : 24);
  at.set_x_bytes(dice_.Between(0, (side.pitch() - extent.width_bytes()) / unit) * unit);
  at.set_y(dice_.Below(2));
  at.set_z(dice_.Between(0, 3 - extent.depth()));
  side.set_height(at.y() + extent.height() + dice_.Below(2));
  *side.mutable_range() = RoomIn(buffer, side.pitch() * side.height() * (at.z() + extent.depth()));
  return side;
}

v1::Node RandomWork::PitchedCopy() {
  v1::Node node;
  v1::Memcpy& copy = *node.mutable_memcpy();
  v1::Extent& extent = *copy.mutable_extent();
  extent.set_width_bytes(dice_.Between(1, 8));
  extent.set_height(dice_.Between(1, 4));
  extent.set_depth(dice_.Between(1, 3));
  const v1::BufferSpec& from = dice_.Among(linear_);
  const v1::BufferSpec& to = dice_.Among(linear_);
  *copy.mutable_source() = PitchedSide(from, extent, 1);
  *copy.mutable_destination() = PitchedSide(to, extent, 1);
  if (&from == &to) {  // to other columns of the same rows
    *copy.mutable_destination() = copy.source();
    copy.mutable_source()->mutable_position()->set_x_bytes(0);
    copy.mutable_destination()->mutable_position()->set_x_bytes(8);
  }
  return node;
}

v1::Node RandomWork::ArrayCopy() {
  const v1::BufferSpec& array = dice_.Among(arrays_);
  const uint64_t element = SizeOf(array.type());
  uint64_t size[] = {1, 1, 1};
  uint64_t start[] = {0, 0, 0};
  for (int axis = 0; axis < array.shape_size(); ++axis) {
    size[axis] = dice_.Between(1, std::min<uint64_t>(array.shape(axis), 4));
    start[axis] = dice_.Between(0, array.shape(axis) - size[axis]);
  }
  v1::Node node;
  v1::Memcpy& copy = *node.mutable_memcpy();
  copy.mutable_extent()->set_width_bytes(size[0] * element);
  copy.mutable_extent()->set_height(size[1]);
  copy.mutable_extent()->set_depth(size[2]);
  v1::CopySide& side = *copy.mutable_source();
  side.mutable_range()->set_buffer(array.name());
  side.mutable_position()->set_x_bytes(start[0] * element);
  side.mutable_position()->set_y(start[1]);
  side.mutable_position()->set_z(start[2]);
  *copy.mutable_destination() = PitchedSide(dice_.Among(linear_), copy.extent(), element);
  if (dice_.OneIn(2)) side.Swap(copy.mutable_destination());
  return node;
}

v1::Node RandomWork::Memset() {
  v1::Node node;
  v1::Memset& memset = *node.mutable_memset();
  memset.set_element_size(1 << dice_.Below(3));
  memset.set_value(dice_.Below(uint64_t{1} << (8 * memset.element_size())));
  memset.set_width(dice_.Between(1, 24));
  uint64_t bytes = memset.width() * memset.element_size();
  if (options_.pitched_memsets && !dice_.OneIn(3)) {
    memset.set_width(dice_.Between(1, 4));
    memset.set_height(dice_.Between(2, 8));
    memset.set_pitch(dice_.OneIn(3) ? 16 : 24);
    bytes = memset.pitch() * memset.height();
  }
  *memset.mutable_range() = RoomIn(dice_.Among(linear_), bytes);
  return node;
}

}  // namespace gpugraph::test
