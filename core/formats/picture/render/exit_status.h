// How gpugraph-render says why it wrote no image.
#pragma once

namespace gpugraph::picture {

inline constexpr int kNotDrawn = 1;
inline constexpr int kNoPlugin = 2;
// Not its own: the dynamic loader exits so when a library is missing.
inline constexpr int kNoLibrary = 127;

}  // namespace gpugraph::picture
