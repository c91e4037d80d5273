// The owner of a file descriptor.
#pragma once

#include <unistd.h>

#include <utility>

namespace gpugraph {

class Descriptor {
 public:
  Descriptor() = default;
  // A negative number stands for none, so that it can take a failed call's result.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(number_);
  }

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_ = -1;
};

}  // namespace gpugraph
