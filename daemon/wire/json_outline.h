#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace takens {

// What a JSON payload offers to a mapping, as JSON Pointers in the document's order.
struct JsonOutline {
  std::vector<std::string> readings;
  std::vector<std::string> times;  // Dates, and numbers that would be a recent time.
};

// Empty unless the payload holds an object. It stops at a few dozen.
JsonOutline OutlineJson(std::string_view payload, int64_t now_ns);

}  // namespace takens
