#pragma once

#include <string>
#include <string_view>

namespace takens {

// One HTML page that needs no other file, and draws `json` as report/main.js expects it. Its strings
// must have come through AppendJsonString, so that none can close the element that holds them.
std::string ReportPage(std::string_view json);

}  // namespace takens
