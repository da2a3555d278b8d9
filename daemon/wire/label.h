#pragma once

#include <string>

#include "archive/archive.h"

namespace takens {

// A member of a JSON message that may say which sensor sent it.
struct Label {
  std::string pointer;
  std::string text;
  bool is_number = false;

  void Transfer(Archive& archive) { archive(1, pointer)(2, text); }
};

}  // namespace takens
