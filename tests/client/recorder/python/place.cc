// Lets frames.py ask where it is.
#include "absl/strings/str_cat.h"
#include "client/recorder/probe/python_frames.h"

extern "C" const char* Place() {
  thread_local std::string text;
  const auto place = gpugraph::recorder::CurrentPythonPlace();
  text = place ? absl::StrCat(place->frame.file, ":", place->frame.position, " ",
                              place->frame.function)
               : "";
  return text.c_str();
}
