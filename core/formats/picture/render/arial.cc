#include "core/formats/picture/render/arial.h"

#include <gvplugin_textlayout.h>

#include <array>
#include <string_view>

namespace gpugraph::picture {
namespace {

// From ' ' to '~', in thousandths of the font's size. Helvetica and Liberation Sans have the same.
using Widths = std::array<int, '~' - ' ' + 1>;
constexpr Widths kRegular = {
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};
constexpr Widths kBold = {
    278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
    611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
    278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584};

// Beyond ASCII, the first byte of a character tells its script, and the others add nothing.
int Width(unsigned char byte, const Widths& widths) {
  if (byte >= ' ' && byte <= '~') return widths[byte - ' '];
  if (byte < 0xC2) return 0;
  if (byte == 0xC2 || byte == 0xE2) return 333;  // spaces and punctuation
  return byte < 0xE3 ? 600 : 1000;
}

}  // namespace

gvplugin_library_t* ArialPlugin() {
  static gvtextlayout_engine_t engine = {[](textspan_t* span, char**) {
    const textfont_t& font = *span->font;
    int width = 0;
    for (const char byte : std::string_view(span->str)) {
      width += Width(byte, (font.flags & HTML_BF) != 0 ? kBold : kRegular);
    }
    span->size = {font.size * width / 1000, font.size * 1.2};
    span->yoffset_layout = 0;
    span->yoffset_centerline = font.size * 0.1;
    span->layout = nullptr;
    span->free_layout = nullptr;
    // The type of the result depends on Graphviz's version.
    return static_cast<decltype(engine.textlayout(span, nullptr))>(true);
  }};
  // Its quality is below pango's, so that a PNG is measured in the font that it is painted in.
  static gvplugin_installed_t types[] = {{.type = "textlayout", .quality = 1, .engine = &engine},
                                         {}};
  static gvplugin_api_t apis[] = {{API_textlayout, types}, {}};
  static char name[] = "arial";
  static gvplugin_library_t library = {name, apis};
  return &library;
}

}  // namespace gpugraph::picture
