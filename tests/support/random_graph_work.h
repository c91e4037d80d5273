// The kernels, copies and memsets of random graphs.
#pragma once

#include <cstdint>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "tests/support/random_graph.h"

namespace gpugraph::test {

// The size of each buffer that is not an array.
inline constexpr uint64_t kRandomBufferBytes = 512;

// Unlike the standard distributions, it rolls the same with every standard library.
class Dice {
 public:
  explicit Dice(std::mt19937_64& random) : random_(random) {}

  uint64_t Below(uint64_t limit) { return random_() % limit; }
  uint64_t Between(uint64_t low, uint64_t high) { return low + Below(high - low + 1); }
  bool OneIn(uint64_t odds) { return Below(odds) == 0; }
  template <typename List>
  const auto& Among(const List& list) {
    return list[Below(std::size(list))];
  }

 private:
  std::mt19937_64& random_;
};

v1::Argument RangeArgument(const std::string& buffer, uint64_t begin, uint64_t count);
v1::Argument NumberArgument(int64_t number);
v1::Node BuiltinNode(const std::string& function, const std::vector<v1::Argument>& args);

// Makes nodes without names.
class RandomWork {
 public:
  // It uses the buffers of `spec` whose names hold ".data" or ".array", and all of its variables.
  RandomWork(Dice dice, const RandomGraphOptions& options, const v1::GraphSpec& spec);

  v1::Node Any(bool in_conditional);
  // From 0 to 3: a constant or a variable.
  v1::Argument SmallNumber();
  v1::Argument OneElement();

  // Lets nodes use one more buffer, until it is taken back.
  void Lend(const v1::BufferSpec& buffer) { linear_.push_back(buffer); }
  void TakeBack() { linear_.pop_back(); }

 private:
  v1::Argument RangeIn(const v1::BufferSpec& buffer, uint64_t count);
  // As long as `other` and of that type, but sharing no element with it.
  v1::Argument RangeApartFrom(const v1::Argument& other, v1::DataType type);
  // A range that starts at a multiple of 8 bytes, and has room for `bytes`.
  v1::BufferRange RoomIn(const v1::BufferSpec& buffer, uint64_t bytes);
  v1::CopySide PitchedSide(const v1::BufferSpec& buffer, const v1::Extent& extent, uint64_t unit);

  v1::Node Kernel();
  v1::Node Copy();
  v1::Node PitchedCopy();
  v1::Node ArrayCopy();
  v1::Node Memset();

  Dice dice_;
  const RandomGraphOptions& options_;
  const v1::GraphSpec& spec_;
  std::vector<v1::BufferSpec> linear_;
  std::vector<v1::BufferSpec> arrays_;
};

}  // namespace gpugraph::test
