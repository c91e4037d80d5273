// A Graphviz plugin that measures text as Arial, with no font installed. Graphviz's own estimate
// ignores bold type and counts bytes, so words overlap.
#pragma once

#include <gvc.h>

namespace gpugraph::picture {

gvplugin_library_t* ArialPlugin();

}  // namespace gpugraph::picture
