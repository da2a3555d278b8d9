#pragma once

#include <string>

#include "web/json_text.h"

namespace takens {

// One HTML page that needs no other file, and draws `data` as report/main.js expects it.
std::string ReportPage(const json::value& data);

}  // namespace takens
