#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "web/json_text.h"

namespace takens::cli {

// Names and their values, worded once for the terminal and for a page.
using Facts = std::vector<std::pair<std::string, std::string>>;

std::string FactsTable(const Facts& facts);

// What every report's page starts with.
json::object PageHeading(std::string_view title, std::string_view verdict, const Facts& facts);

}  // namespace takens::cli
